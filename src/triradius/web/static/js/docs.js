// Draws the OpenAPI description as a page.

import { $, el, terms } from "./dom.js";

const here = location.origin + location.pathname;
const description = await (await fetch(new URL("openapi.json", here))).json();

/** Text in which `this` is code. */
const prose = (text = "") => el("span", {}, ...text.split("`").map((part, i) => (i % 2 ? el("code", {}, part) : part)));
const list = (title, pairs) => (pairs.length ? [el("h3", {}, title), el("dl", {}, ...terms(pairs))] : []);

function typeOf(schema) {
  if (schema.$ref) return schema.$ref.split("/").pop();
  if (schema.anyOf || schema.enum) return (schema.enum ?? schema.anyOf.map(typeOf)).join(" or ");
  return schema.items ? `list of ${typeOf(schema.items)}` : (schema.const ?? schema.type);
}

/** An option's values, its default and its meaning. */
function option({ name, description, schema }) {
  const values = typeOf(schema).replace(" or null", "").replace("boolean", "true or false");
  return [name, prose(`\`${values}\`${schema.default == null ? "" : `, by default \`${schema.default}\``}. ${description}`)];
}

function sample(path, { requestBody, responses }) {
  const token = description.security ? '-H "Authorization: Bearer $TRIRADIUS_TOKEN" ' : "";
  const command = `curl ${token}${requestBody ? "--data-binary @print.wsq " : ""}${new URL(path.slice(1), here)}`;
  const { example } = responses[200].content["application/json"];
  return [el("pre", {}, command), example && el("details", {}, el("summary", {}, "A sample reply"), el("pre", {}, JSON.stringify(example, null, 2)))];
}

function operation(path, method, route) {
  const { description, parameters = [], requestBody, responses } = route;
  const gives = ({ content }) => Object.entries(content).map(([type, { schema }]) => `${type}: ${typeOf(schema)}`).join("; ");
  return el(
    "section",
    {},
    el("h2", {}, `${method.toUpperCase()} ${path}`),
    prose(description),
    requestBody && prose(`Body: ${requestBody.description}`),
    ...sample(path, route),
    ...list("Query", parameters.map(option)),
    ...list("Responses", Object.entries(responses).map(([status, reply]) => [status, status < 300 ? gives(reply) : reply.description])),
  );
}

function shape([name, { description, properties }]) {
  const fields = Object.entries(properties).map(([field, schema]) => [field, typeOf(schema)]);
  return el("section", {}, el("h2", {}, name), prose(description), ...list("Fields", fields));
}

$(description.security ? "#token" : "#no-token").hidden = false;
$("main").append(
  ...Object.entries(description.paths).flatMap(([path, methods]) => Object.entries(methods).map((each) => operation(path, ...each))),
  ...Object.entries(description.components.schemas).map(shape),
);
