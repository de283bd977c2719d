package refactor_test

import (
	"testing"

	"github.com/tenon-refactor/tenon/refactor"
)

func TestContentIsFittedToItsPlace(t *testing.T) {
	const (
		spaces = "class Box:\n    @cached\n    def size(self):\n        return 1\n"
		tabs   = "def f():\r\n    pass\r\nclass Box:\r\n\tdef size(self):\r\n\t\treturn 1\r\n"
	)
	for name, test := range map[string]struct{ file, content, want string }{
		"from the margin":        {spaces, "def size(self):\n    return 2", "class Box:\n    @cached\n    def size(self):\n        return 2\n"},
		"cut from a line":        {spaces, "def size(self):\n        return 2\n", "class Box:\n    @cached\n    def size(self):\n        return 2\n"},
		"with its own decorator": {spaces, "\n  @other\n  def size(self):\n    pass", "class Box:\n    @other\n    def size(self):\n      pass\n"},
		"with a string, in tabs": {tabs, "def size(self):\n    return '''\n  a'''", "def f():\r\n    pass\r\nclass Box:\r\n\tdef size(self):\r\n\t\treturn '''\r\n  a'''\r\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, tree{"a.py": test.file})
			plan := must(p.EditSymbol(t.Context(), refactor.EditSymbolRequest{Symbol: "Box.size", Where: refactor.ReplaceSymbol, Content: test.content}))
			must(p.Apply(t.Context(), must(p.Preview(t.Context(), plan.Plan))))
			p.expect("a.py", test.want)
		})
	}
}

func TestDeletedHandlerNamesItsRoute(t *testing.T) {
	p := newProject(t, tree{"web.py": "from flask import Flask\napp = Flask(__name__)\ndef helper(): return ''\n@app.get('/health')\ndef health(): return helper()\n"})
	var deleted []string
	for _, d := range must(p.Delete(t.Context(), refactor.DeleteRequest{Symbol: "helper", Connected: true})).Deleted {
		deleted = append(deleted, d.Name+" as "+string(d.Role))
	}
	wantIn(t, deleted, "[helper as seed health as referrer GET /health as route]")
}
