// Compiles a component with its framework's own compiler, which is looked for beside the programs on PATH.
const fs = require("fs");
const path = require("path");

function load(name) {
  try {
    return require(require.resolve(name, { paths: process.env.PATH.split(path.delimiter) }));
  } catch {
    console.error(`${name} is not installed`);
    process.exit(127);
  }
}

const filename = path.resolve(process.argv[2]);
const source = fs.readFileSync(filename, "utf8");
if (filename.endsWith(".svelte")) {
  load("svelte/compiler").compile(source, { filename });
} else {
  const vue = load("@vue/compiler-sfc");
  const { descriptor, errors } = vue.parse(source, { filename });
  const { content } = vue.compileScript(descriptor, { id: "app", inlineTemplate: true });
  // The compiler leaves a name that no script declares to be looked up at run time.
  errors.push(...(content.match(/_ctx\.(?!\$)\w+|_resolve(Component|Directive)\(.*/g) ?? []));
  if (errors.length > 0) throw new Error(errors.join("\n"));
}
