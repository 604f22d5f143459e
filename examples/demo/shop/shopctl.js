// The shop's command line, as kubectl is a cluster's: shopctl.js SERVICE ACTION [ARGUMENT…]
import { request } from "node:http";
import { text } from "node:stream/consumers";

const [service, action, ...args] = process.argv.slice(2);

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

if (process.env.SHOP_URL && action) {
  const url = new URL(`/${service}/${action}`, process.env.SHOP_URL);
  for (const arg of args) url.searchParams.append("arg", arg);
  request(url, { method: "POST", agent: false }, (response) => {
    text(response).then(response.statusCode === 200 ? console.log : fail, fail);
  })
    .on("error", (error) => fail(`The shop is not running (${error.message}).`))
    .end();
} else {
  fail("Usage: SHOP_URL=… node shopctl.js SERVICE ACTION [ARGUMENT…]");
}
