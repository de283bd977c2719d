// Drives a server with the official TypeScript SDK, which is looked for beside the programs on
// PATH. It takes the server's entry of an MCP config, and prints the status of each step.
const paths = process.env.PATH.split(require("path").delimiter);
function load(name) {
  try {
    return require(require.resolve(`@modelcontextprotocol/sdk/${name}`, { paths }));
  } catch {
    console.error("@modelcontextprotocol/sdk is not installed");
    process.exit(127);
  }
}

async function main() {
  const { command, args, env } = JSON.parse(process.argv[2]);
  const client = new (load("client/index.js").Client)({ name: "test", version: "1" });
  await client.connect(new (load("client/stdio.js").StdioClientTransport)({ command, args, env: { ...process.env, ...env } }));
  const { tools } = await client.listTools();
  console.log("writers:", tools.filter((tool) => !tool.annotations.readOnlyHint).map((tool) => tool.name).join(" "));
  const call = async (name, input) => {
    const answer = JSON.parse((await client.callTool({ name, arguments: input })).content[0].text);
    console.log(answer.status);
    return answer;
  };
  const rename = { symbol: "shop/prices.py#total", new_name: "subtotal" };
  const preview = await call("rename_symbol", { ...rename, output_format: "json" });
  await call("rename_symbol", { ...rename, mode: "apply", confirm_token: preview.confirmToken });
  await client.close();
}

main();
