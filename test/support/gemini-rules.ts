/** Why Gemini would answer a request with a 400, if it would. */
export function refusalOf(request, sign): string | undefined {
  const { contents = [], tools = [], generationConfig: config = {} } = request;
  if (contents.length === 0) return "contents is not specified";
  if (config.thinkingConfig?.thinkingBudget !== undefined || config.candidateCount > 1)
    return "That setting is not supported.";
  const declarations = tools.flatMap((tool) => tool.functionDeclarations ?? []);
  if (new Set(declarations.map(({ name }) => name)).size < declarations.length)
    return "Duplicate function declaration found.";
  if (declarations.length > 512) return "At most 512 function declarations can be specified.";
  const lastText = contents.findLastIndex(
    ({ role, parts }) => role === "user" && parts?.some((part) => "text" in part),
  );
  return [
    ...declarations.map(checkDeclaration),
    ...contents.map((turn, index) =>
      checkTurn(turn, contents[index - 1], contents[index + 1], index > lastText && sign),
    ),
  ].find(Boolean);
}

const only = (turn, kind) => turn?.parts?.flatMap((part) => part[kind] ?? []) ?? [];

function checkTurn(turn, before, after, sign) {
  const [calls, responses] = [only(turn, "functionCall"), only(turn, "functionResponse")];
  if (turn.role !== "user" && turn.role !== "model") return "Please use a valid role: user, model.";
  const filled = (part) =>
    part.text || part.thoughtSignature || part.functionCall || part.functionResponse || part.inlineData;
  if (!turn.parts?.length || !turn.parts.every(filled))
    return "required oneof field 'data' must have one initialized field";
  const media = [turn, ...responses].flatMap((holder) => only(holder, "inlineData"));
  if (media.some(({ mimeType }) => !/^(image\/(png|jpeg|webp)|application\/pdf)$/.test(mimeType)))
    return "Unsupported MIME type.";
  if (media.some(({ data }) => !data || /[^\w+/=-]/.test(data))) return "Base64 decoding failed.";
  const mixed = responses.length > 0 && (responses.length < turn.parts.length || after?.role === "user");
  if ((!after && turn.role === "model") || mixed)
    return "Requests ending with a model turn are not supported.";

  if (calls.length > 0) {
    if (before?.role !== "user")
      return "Please ensure that function call turn comes immediately after a user turn or after a function response turn.";
    const answers = only(after, "functionResponse");
    if (answers.length !== calls.length) {
      return "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.";
    }
    if (calls.some(({ id, name }, index) => answers[index].id !== id || answers[index].name !== name))
      return "A function response does not match its call.";
    const { thoughtSignature: signature } = turn.parts.find((part) => part.functionCall);
    if (sign && !signature) return "Function call is missing a thought_signature in functionCall parts.";
    if (sign && signature !== "skip_thought_signature_validator" && signature !== sign(calls[0].id))
      return "Corrupted thought signature.";
  }
  if (responses.length > 0 && only(before, "functionCall").length === 0) {
    return "Please ensure that function response turn comes immediately after a function call turn.";
  }
  if (responses.some(({ response }) => JSON.stringify(response).includes('"$ref":'))) {
    return "The referenced name in function_response.response does not match to a display_name in the function_response.parts.";
  }
}

export function checkDeclaration({ name, parametersJsonSchema: schema }: any) {
  if (!/^[A-Za-z_][\w.:-]{0,63}$/.test(name)) return `${name}: Invalid function name.`;
  if (!schema) return undefined;
  const flaw = schema.type === "object" ? checkSchema(schema) : "the root must be an object";
  return flaw && `${name}: ${flaw}`;
}

const isText = (value) => typeof value === "string";
const isCount = (value) => Number.isInteger(value) && value >= 0;
const isFilledList = (value) => Array.isArray(value) && value.length > 0;
const KINDS = {
  ...{ title: isText, description: isText, format: isText, pattern: isText },
  ...{ minLength: isCount, maxLength: isCount, minItems: isCount, maxItems: isCount },
  ...{ minimum: Number.isFinite, maximum: Number.isFinite, enum: isFilledList, anyOf: isFilledList },
  type: (value) =>
    [value].flat().every((type) => /^(object|array|string|number|integer|boolean|null)$/i.test(type)),
};

function checkSchema(schema) {
  if (typeof schema !== "object" || schema === null || Array.isArray(schema))
    return "a schema must be an object";
  if (schema.$ref) return "reference to undefined schema";
  if (!schema.type && !schema.anyOf) return "a schema has no type";
  if ([schema.type].flat().includes("array") && !schema.items) return "an array has no items";
  if ([schema.exclusiveMinimum, schema.exclusiveMaximum].some((bound) => typeof bound === "boolean"))
    return "a bound is not a number";
  const wrong = Object.keys(KINDS).find((key) => schema[key] !== undefined && !KINDS[key](schema[key]));
  if (wrong) return `${wrong} has a value of the wrong kind`;
  const undeclared = schema.required?.find((name) => !Object.hasOwn(schema.properties ?? {}, name));
  if (undeclared !== undefined) return `schema at top-level requires unspecified property '${undeclared}'`;
  const inner = [
    ...Object.values(schema.properties ?? {}),
    ...(schema.anyOf ?? []),
    ...(schema.items ? [schema.items] : []),
  ];
  return inner.map(checkSchema).find(Boolean);
}
