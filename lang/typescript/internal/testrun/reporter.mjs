// A reporter for node --test that writes each result as a line of JSON.
export default async function* (events) {
  for await (const { type, data } of events) {
    if (type === "test:pass" || type === "test:fail") {
      const filtered = typeof data.skip === "string" && /pattern|only/.test(data.skip);
      yield JSON.stringify({ file: data.file, name: data.name, failed: type === "test:fail" && !data.todo, filtered }) + "\n";
    }
  }
}
