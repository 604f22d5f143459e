- call: converter.convert_units
  with: { value: 42, from: km, to: miles }
  expect: { decision: allow }

- say: run converter.convert_units value=42 from=km to=miles
  results: { converter.convert_units: 26.1 miles }
  expect: { says: 26.1 miles }
