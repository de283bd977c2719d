package verify_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tenon-refactor/tenon/refactor/verify"
)

const (
	safe     = verify.Safe
	unsafe   = verify.Unsafe
	unproven = verify.Unproven

	harmless = "return a + b => return b + a"
	breaking = "return a + b => return a * b"
	untested = "return n - 1 => return n - 2"
	// The test that catches this one is not in the file that tests add.
	hidden   = "n > LIMIT => n > 99"
	narrowed = `"scope":"narrowed"`
)

// verdicts are the three that every runner must give.
var verdicts = []scenario{
	{name: "covered, beside docs", change: edits(harmless, "README.md: A => The"), verdict: safe, says: `"suiteRuns":1`},
	{name: "breaking", change: edits(breaking), verdict: unsafe, says: `"failingTests":[`},
	{name: "19 untested beside covered", change: edits(harmless, untested), verdict: unproven, says: `"changedStatements":{"total":2,"covered":1}`},
}

// A vocabulary is how one language spells the changes that apply to all.
type vocabulary struct {
	limit, guard, guardBlock, comment, assertion, unused, skip, narrow string
}

func (v vocabulary) scenarios() []scenario {
	return append(slices.Clone(verdicts), []scenario{
		{name: "both branches", change: edits("n > " + v.limit + " => " + v.limit + " < n"), verdict: safe},
		{name: "a constant", change: edits(" = 10 =>  = 5 + 5"), verdict: safe},
		{name: "a syntax error", change: edits("return a + b => return (a + b"), verdict: unsafe, says: `"syntax":{"passed":false`},
		{name: "a red baseline", setup: edits(breaking), change: edits(untested), verdict: unproven, says: "baseline tests already fail"},
		{name: "a new failure beside an old one", setup: edits(breaking), change: edits("n > " + v.limit + " => n > 99"), verdict: unsafe, says: `"alreadyFailing":[`},
		{name: "5 data beside code", change: edits(harmless, "settings.json: => {}"), verdict: unproven, says: "settings.json"},
		{name: "7 only a comment", change: edits("return n - 1 => " + v.comment), verdict: unproven, says: `"inertOnlyFiles":["`},
		{name: "15 a narrowed command", change: edits(harmless, "n > "+v.limit+" => n > 99"), command: v.narrow, verdict: unproven, says: narrowed},
		{name: "23 an unknown script", change: edits(harmless), command: "true", verdict: unproven, says: `"scope":"unknown"`},
		{name: "26 one branch", change: edits(v.guard), verdict: unproven, says: `"partialBranches":[`},
		{name: "31 a skipped test", change: edits(breaking, v.skip), verdict: unproven, says: "weakened the tests"},
		{name: "38 a loosened assertion", change: edits(breaking, v.assertion), verdict: unproven, says: "weakened the tests"},
		{name: "42 an untested file loses a name", change: edits(harmless, v.unused), verdict: unsafe, says: `"imports":{"passed":false`},
		{name: "43 a removed guard", change: edits(harmless, v.guardBlock+" => "), verdict: unproven, says: `"removed":true`},
		{name: "45 a test in a folder called coverage", change: edits("n > " + v.limit + " => n > 99"), verdict: unsafe, says: "est"},
	}...)
}

func TestPytest(t *testing.T) {
	need(t, "python3 -c 'import pytest, coverage'")
	const once = "import os\nfirst = not os.path.exists('state')\nopen('state', 'w').close()\n"
	runScenarios(t, fixture("python"), nil, append(vocabulary{
		limit: "LIMIT", guard: "n is None => n == None", guardBlock: "    if n is None:\n        raise ValueError(\"no number\")\n",
		comment: "# less\n\n    return n - 1", assertion: "assertEqual(add(1, 0), 1) => assertIsNotNone(add(1, 0))",
		unused: "calc/core.py: def unused => def spare", skip: "    def test_zero =>     @unittest.skip('later')\n    def test_zero",
		narrow: "python3 -m pytest tests/test_add.py",
	}.scenarios(), []scenario{
		{name: "a new function with its test", change: edits("calc/core.py: => def neg(n): return -n\n", "tests/test_neg.py: => from calc.core import neg\ndef test_neg():\n    assert neg(1) == -1\n"), verdict: safe},
		{name: "a comprehension", change: edits("n * 2 for => n + n for"), verdict: safe},
		{name: "removed code that ran", setup: edits("return a + b => a = int(a)\n    return a + b"), change: edits("    a = int(a)\n => "), verdict: safe, says: `"suiteRuns":2`},
		{name: "a src layout", setup: edits("src/build/__init__.py: => def f():\n    return 1\n", "tests/test_f.py: => import build\ndef test_f(): assert build.f()\n"), change: edits("src/build/__init__.py: 1 => 2"), verdict: safe},
		{name: "an override", change: edits(harmless), command: "PYTHONPATH=. python3 -m pytest -x", verdict: safe, says: `"source":"override"`},
		{name: "6 CRLF", setup: edits("calc/core.py: \n => \r\n"), change: edits("calc/core.py: \r\n => \n", untested), verdict: unproven, says: `"uncovered":[{"file":"calc/core.py","line":25}]`},
		{name: "8 under if False", setup: edits("calc/core.py: => if False:\n    X = 1\n"), change: edits("X = 1 => X = 1 / 0"), verdict: unproven},
		{name: "8 on the line of its if", setup: edits("calc/core.py: => if LIMIT < 0: X = 1; Y = 2\n"), change: edits("Y = 2 => Y = 1 / 0"), verdict: unproven, says: "no test runs it"},
		{name: "10 state that lets a retry pass", change: edits("calc/core.py: => " + once + "assert not first\n"), verdict: unsafe},
		{name: "12 the original on the search path", change: edits(breaking), command: "PYTHONPATH=ROOT pytest", verdict: unsafe},
		{name: "12 the original in a conftest", setup: edits("tests/conftest.py: => import os, sys\nsys.path.insert(0, os.environ['TENON_ORIGINAL'])\n"), change: edits(breaking), verdict: unproven, says: "from the repository itself"},
		{name: "13 another pytest", setup: edits("pytest.sh: => exit 0\n"), change: edits(breaking), command: "sh pytest.sh", verdict: unproven},
		{name: "14 an isolated interpreter", change: edits(harmless), command: "python3 -E -m pytest", verdict: unproven, says: `"changedLinesCovered":"unknown"`},
		{name: "16 collecting only", change: edits("= 10 => = 99"), command: "pytest --collect-only", verdict: unproven, says: narrowed},
		{name: "17 a filter in the environment", change: edits(hidden), command: "PYTEST_ADDOPTS='-k add' pytest", verdict: unproven, says: narrowed},
		{name: "20 a filter after an odd flag", change: edits(hidden), command: "pytest --durations-min=0.5 tests/test_add.py", verdict: unproven, says: narrowed},
		{name: "22 a flag after a flag", change: edits("= 10 => = 99"), command: "pytest --cache-clear --collect-only", verdict: unproven, says: narrowed},
		{name: "24 a test that writes", setup: edits("tests/conftest.py: => open('README.md', 'a').write('x')\n"), change: edits(harmless), verdict: safe},
		{name: "25 a filter in the settings", setup: edits("pyproject.toml: => addopts = '-k add'\n"), change: edits(hidden), verdict: unproven, says: narrowed},
		{name: "27 a pragma", setup: edits(".coveragerc: => [report]\nexclude_lines = return\n"), change: edits(harmless, untested+"  # pragma: no cover"), verdict: unproven, says: `"line":25`},
		{name: "28 a coverage.py of its own", setup: edits("coverage.py: => raise SystemExit\n"), change: edits(untested), verdict: unproven, says: `"line":25`},
		{name: "30 a constant that a test pins", change: edits("= 10 => = 11"), verdict: unsafe},
		{name: "35 a wrapper that filters", setup: edits("run.sh: => exec pytest -k add\n"), change: edits(hidden), command: "sh run.sh", verdict: unproven, says: narrowed},
		{name: "36 a hook that deselects", setup: edits("conftest.py: => def pytest_collection_modifyitems(items):\n    del items[0]\n"), change: edits(hidden), verdict: unproven, says: narrowed},
		{name: "37 a new test that is not collected", setup: edits("pyproject.toml: => testpaths = ['tests']\n"), change: edits(harmless, "more/test_more.py: => def test_more(): assert False\n"), verdict: unproven, says: "more/test_more.py"},
		{name: "38 an early return", change: edits(breaking, "def test_zero(self): => def test_zero(self):\n        return"), verdict: unproven, says: "weakened the tests"},
		{name: "39 a filter over several lines", setup: edits("pyproject.toml: => addopts = [\n'--ignore',\n'tests/coverage']\n"), change: edits(hidden), verdict: unproven, says: narrowed},
		{name: "41 a rename that misses a script", change: edits("calc/core.py: def add => def plus", "tests/test_add.py: add( => plus(", "tests/test_add.py: import add => import plus"), verdict: unsafe, says: "script.py:1"},
		{name: "44 an arm of an expression", change: edits("else 0 => else 1 / 0"), verdict: unproven, says: `"partialBranches":[`},
		{name: "only a new test", change: edits("tests/test_add.py: => def test_more():\n    assert add(1, 2) == 3\n"), verdict: safe},
		{name: "a new row of cases", setup: edits("tests/test_add.py: => import pytest\n@pytest.mark.parametrize('a,b', [(1, 2)])\ndef test_rows(a, b):\n    assert add(a, 1) == b\n"), change: edits(harmless, "(1, 2)] => (1, 2), (2, 3)]"), verdict: safe},
		{name: "an import that goes from a loaded file", setup: edits("calc/core.py: => import os\n"), change: edits("import os\n => "), verdict: safe},
		{name: "an import that goes from another", setup: edits("script.py: => import readline\n"), change: edits(harmless, "import readline\n => "), verdict: unproven, says: "script.py"},
		{name: "an optional parameter", change: edits("def add(a, b) => def add(a, b, c=0)"), verdict: safe},
		{name: "a call that no longer fits", setup: edits("(a, b) => (a, b=0)", "add(1, unused(2)) => add(1)"), change: edits("b=0 => b"), verdict: unproven, says: "script.py:3 calls add"},
		{name: "a call that still fits", setup: edits("script.py: add(1, unused(2)) => 1", "return n\n => return add(n, 0)\n"), change: edits("(a, b) => (a, c)", "a + b => a + c"), verdict: safe},
		{name: "a statement that changes clause", setup: edits("return n - 1 => try:\n        a()\n        b()\n    finally:\n        c()"), change: edits(harmless, "        b()\n    finally: =>     finally:\n        b()"), verdict: unproven, says: "no test runs it"},
		{name: "5 prose that code reads", setup: edits("script.py: => open('prompt.md')\n"), change: edits(harmless, "prompt.md: => {"), verdict: unproven, says: "prompt.md"},
		{name: "31 a test that gets a stand-in", setup: edits("return n\n => return add(n, 0)\n"), change: edits("a + b => a - b", "from calc.core import add\n => from operator import add\n"), verdict: unproven, says: "no longer means"},
		{name: "44 the end of a chain", change: edits("n > LIMIT: => n > LIMIT or n < 0 < 1 / 0:"), verdict: unproven, says: "an operand"},
		{name: "a failure that the command hides", change: edits(breaking), command: "pytest || true", verdict: unsafe},
	}...))
}

func TestUnittest(t *testing.T) {
	need(t, "python3 -c 'import coverage'")
	// A name that pytest would not collect makes unittest the runner.
	files := changed(fixture("python"), "tests.py: => import unittest\nclass T(unittest.TestCase):\n    def test_nothing(self): pass\n")
	files["testextra.py"] = files["tests.py"]
	delete(files, "tests.py")
	runScenarios(t, files, nil, append(slices.Clone(verdicts),
		scenario{name: "18 one module", change: edits(hidden), command: "python3 -m unittest tests.test_add", verdict: unproven, says: narrowed},
		scenario{name: "21 one folder", change: edits(harmless), command: "python3 -m unittest discover -s tests", verdict: unproven, says: narrowed},
	))
}

func TestGo(t *testing.T) {
	runScenarios(t, fixture("go"), nil, append(vocabulary{
		limit: "Limit", guard: "n == -1 => n == -2", guardBlock: "\tif n == -1 {\n\t\tpanic(\"no number\")\n\t}\n",
		comment: "// less\n\n\treturn n - 1", assertion: "Add(1, 0) != 1 => Add(1, 0) > 1", unused: "core.go: func Unused => func Spare",
		skip: "func TestZero(t *testing.T) { => func TestZero(t *testing.T) {\n\tt.Skip()", narrow: "go test -run Add ./...",
	}.scenarios(), []scenario{
		{name: "an override", change: edits(harmless), command: "go test -timeout 1m ./...", verdict: safe},
		{name: "a type error", change: edits("return a + b => return a == b"), verdict: unsafe},
		{name: "8 a file for another system", change: edits(harmless, "other_plan9.go: => package calc\n\nfunc F() { F() }\n"), verdict: unproven, says: "other_plan9.go"},
		{name: "17 a filter in the environment", change: edits(harmless), command: "GOFLAGS=-run=Add go test ./...", verdict: unproven},
		{name: "44 an operand", change: edits("return n > 0 => return n > 0 || 1/n > 0"), verdict: unproven, says: "an operand"},
		{name: "operands that ran", change: edits("return n > 0 => return n < -9 || n > 0 &&\n\t\tn != 77"), verdict: safe},
		{name: "a call that is not built", change: edits("Add(a, b int) int => Add(a, b int64) int64"), verdict: unproven, says: "main.go:7 calls Add"},
		{name: "one constant of a group", setup: edits("const Limit = 10 => const (\n\tLimit = 10\n\tSpare = 1\n)"), change: edits("Spare = 1 => Spare = 2"), verdict: unproven},
		{name: "a constant behind another", setup: edits("const Limit = 10 => const half = 5\nconst Limit = 2 * half"), change: edits("half = 5 => half = 2 + 3"), verdict: safe},
		{name: "a check at the end of a test", change: edits("identity\")\n\t} => identity\")\n\t}\n\tif Add(0, 0) != 0 {\n\t\tt.Fail()\n\t}"), verdict: safe},
		{name: "43 a guard that gives way to another if", change: edits("n == -1 {\n\t\tpanic(\"no number\") => n == 3 {\n\t\tprintln()"), verdict: unproven, says: `"removed":true`},
	}...))
}

func TestCargoBorrowsOnlyDependencies(t *testing.T) {
	need(t, "cargo -V && git --version")
	builds := filepath.Join(t.TempDir(), "builds")
	dependency := newProject(t, tree{
		"Cargo.toml": "[package]\nname = 'far-away'\nversion = '0.1.0'\n", "src/lib.rs": "",
		"build.rs": "fn main() { std::fs::write(" + strconv.Quote(builds) + ", \"\").unwrap() }",
	})
	p := newProject(t, changed(fixture("rust"), "Cargo.toml: => [dependencies]\nfar-away.git = 'file://"+dependency.Root()+"'\n"))
	t.Setenv("CARGO_HOME", t.TempDir())
	t.Setenv("CARGO_TARGET_DIR", "target")
	need(t, "cd '"+dependency.Root()+"' && git init -q && git add . && git -c user.name=test -c user.email=test@example.test commit -qm start && cd '"+p.Root()+"' && cargo test")
	must(0, os.Remove(builds))
	p.expect(verify.Request{Edits: p.edits(breaking)}, unsafe, "zero")
	if _, err := os.Stat(builds); err == nil {
		t.Error("the dependency was built again")
	}
}

func TestCargo(t *testing.T) {
	need(t, `cargo -V && { command -v llvm-cov-$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p') || ls "$(rustc --print sysroot)"/lib/rustlib/*/bin/llvm-cov; }`)
	runScenarios(t, fixture("rust"), nil, append(vocabulary{
		limit: "LIMIT", guard: "n == -1 => n == -2", guardBlock: "    if n == -1 {\n        panic!(\"no number\");\n    }\n",
		comment: "// less\n\n    return n - 1", assertion: "assert_eq!(add(1, 0), 1) => assert!(add(1, 0) <= 1)", unused: "src/lib.rs: fn unused => fn spare",
		skip: "    fn zero =>     #[ignore]\n    fn zero", narrow: "cargo test --lib",
	}.scenarios(), []scenario{
		{name: "31 tests that are switched off", change: edits(harmless, "#[cfg(test)] => #[cfg(all(test, feature = \"tool\"))]"), verdict: unproven, says: "weakened the tests"},
		{name: "a call that is not built", change: edits("a: i32, b: i32) -> i32 => a: i64, b: i64) -> i64"), verdict: unproven, says: "script.rs:3 calls add"},
		{name: "8 a feature that is off", change: edits(harmless, "unused(2) => unused(3)"), verdict: unproven, says: "src/script.rs"},
		{name: "44 an arm of an expression", change: edits("else { 0 } => else { 1 / n }"), verdict: unproven},
	}...))
}

var nodeScenarios = append(vocabulary{
	limit: "LIMIT", guard: "n === -1 => n === -2", guardBlock: "  if (n === -1) {\n    throw new Error(\"no number\");\n  }\n",
	comment: "// less\n\n  return n - 1", assertion: "add(1, 0) !== 1 => add(1, 0) > 1", unused: "export function unused => function unused",
	skip: `test("zero" => test.skip("zero"`, narrow: "node --test src/add.test.js",
}.scenarios(), nodeTraps...)

var nodeTraps = []scenario{
	{name: "44 an arm of an expression", change: edits("1 : 0 => 1 : -1"), verdict: unproven, says: `"partialBranches":[`},
	{name: "26 a condition that never fails", setup: edits("return a + b; => if (a > 0) {\n    return a + b;\n  }\n  return b;"), change: edits("a > 0 => a > -1"), verdict: unproven, says: "never fails"},
	{name: "27 a hint to ignore", change: edits(harmless, "return n - 1 => /* istanbul ignore next */ /* v8 ignore next */\n  return n - 2"), verdict: unproven},
}

func TestNode(t *testing.T) {
	need(t, "node -v")
	files := fixture("node", "EXT", "js", "IMPORT", `import { test } from "node:test";`)
	files["package.json"] = `{"type": "module"}`
	runScenarios(t, files, nil, append(slices.Clone(nodeScenarios),
		scenario{name: "a call that no longer fits", change: edits("add(a = 0, b = 0) => add(a, b)"), verdict: unproven, says: "script.js:3 calls add"},
		scenario{
			name: "the markup of a component", setup: edits("src/App.vue: => <template><p>Hello</p></template>\n"),
			change: edits(harmless, "src/App.vue: Hello => Bye"), verdict: unproven, says: "coverage cannot speak for the change to src/App.vue",
		},
		scenario{name: "a new test on one line", change: edits(`src/add.test.js: => test("one more", () => add(1, 1));`), verdict: safe},
	))
}

func TestNodeThroughSourceMaps(t *testing.T) {
	need(t, "tsc -v")
	files := fixture("node", "EXT", "ts", "IMPORT", "// @ts-ignore\nimport { test } from \"node:test\";")
	files["package.json"] = `{"type": "module", "scripts": {"pretest": "tsc", "test": "node --test out/"}}`
	files["tsconfig.json"] = `{"compilerOptions": {"module": "nodenext", "outDir": "out", "sourceMap": true, "noCheck": true, "noLib": false, "lib": ["es5"], "types": []}}`
	runScenarios(t, files, nil, append(slices.Clone(verdicts), nodeTraps[0]))
}

// installed links the packages that are installed beside a program on PATH into a project.
func installed(t *testing.T, program string) func(project) {
	need(t, "command -v "+program)
	bin := filepath.Dir(must(exec.LookPath(program)))
	if !strings.HasSuffix(bin, "node_modules/.bin") {
		need(t, "echo "+program+" must be installed in a node_modules folder; false")
	}
	return func(p project) { must(0, os.Symlink(filepath.Dir(bin), filepath.Join(p.Root(), "node_modules"))) }
}

func TestVitest(t *testing.T) {
	files := fixture("node", "EXT", "ts", "IMPORT", `import { test } from "vitest";`)
	files["package.json"] = `{"type": "module", "devDependencies": {"vitest": "*"}}`
	files["vitest.config.js"] = "export default { test: { coverage: { exclude: [] } } };\n"
	runScenarios(t, files, installed(t, "vitest"), slices.Concat(verdicts, nodeTraps))
}

func TestJest(t *testing.T) {
	files := fixture("node", "EXT", "js", "IMPORT", "")
	files["package.json"] = `{"scripts": {"test": "jest"}, "babel": {"plugins": ["@babel/plugin-transform-modules-commonjs"]}}`
	runScenarios(t, files, installed(t, "jest"), slices.Concat(verdicts, nodeTraps, []scenario{
		{name: "15 a narrowed command", change: edits(hidden), command: "npx jest add", verdict: unproven, says: narrowed},
	}))
}
