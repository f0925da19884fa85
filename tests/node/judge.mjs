// Loads each TypeScript source in a JSON list, and prints the tables that each one ends up with, or its error.
import { readFileSync } from "node:fs";
import { createContext, SourceTextModule } from "node:vm";
import { transformSync } from "esbuild";

const NAMES = ["PROVIDER_HARNESS", "MODEL_PROVIDER", "JOB_CATALOGUE", "ASSIGNMENT_TABLES", "DEFAULT_HARNESS_DEFAULT"];
// What every import leads to.
const ELSEWHERE = `
  export const pick = () => ({ model: "gpt-5.5", effort: "xhigh" });
  export const tune = (table) => { table.titles = pick(); };
  export const MODEL = "gpt-5.5";
  export const NOTHING = undefined;
  export class Base {}
  export default tune;`;

// Objects become lists of entries, which keep their order, and which include what is inherited.
function entries(value) {
  if (typeof value !== "object" || value === null) return value;
  const found = [];
  for (const key in value) found.push([key, entries(value[key])]);
  return found;
}

async function load(source) {
  let code;
  try {
    // Not every table is exported. One that is, is taken as importers see it.
    code = transformSync(`${source}\n;export const __declared = { ${NAMES} };`, { loader: "ts" }).code;
  } catch (error) {
    return { error: error.message, compiles: false };
  }
  const context = createContext();
  let module;
  try {
    module = new SourceTextModule(code, { context });
    await module.link(() => new SourceTextModule(ELSEWHERE, { context }));
  } catch (error) {
    return { error: error.message, compiles: false };
  }
  try {
    await module.evaluate({ timeout: 5000 });
    const tables = { ...module.namespace.__declared, ...module.namespace };
    return { tables: Object.fromEntries(NAMES.map((name) => [name, entries(tables[name])])) };
  } catch (error) {
    return { error: String(error), compiles: true };
  }
}

const results = [];
for (const source of JSON.parse(readFileSync(0, "utf8"))) results.push(await load(source));
console.log(JSON.stringify(results));
