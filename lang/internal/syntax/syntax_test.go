package syntax

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	python "github.com/tree-sitter/tree-sitter-python/bindings/go"

	"github.com/tenon-refactor/tenon/provider"
)

const program = "\uFEFFimport os\r\nclass Box(Base):  # é\r\n\tdef grow(self, by: 'List[Box]' = None):\r\n\t\treturn [f'{by!r}' for by in os.path]"

func parse(t *testing.T, g *Grammar, file *provider.File) *Tree {
	t.Helper()
	tree, err := g.Parse(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func parseText(t *testing.T, text string) *Tree {
	return parse(t, &Grammar{Language: python.Language}, provider.NewFile("a.py", []byte(text)))
}

func TestNavigation(t *testing.T) {
	root := parseText(t, program).Root()
	name := root.At(strings.Index(program, "grow") + 2)
	method := name.Parent()
	if name.Text() != "grow" || name.FieldName() != "name" || !method.HasToken("def") || method.Field("name") != name {
		t.Errorf("the method is %s", method)
	}
	if second := method.Field("parameters").Child(1); second.Position() != 1 || second.Previous().Text() != "self" || second.Next().Exists() {
		t.Errorf("the second parameter is %s", second)
	}
	if none := method.Field("missing").Child(0).Parent(); none.Exists() || none.Text() != "" || none.At(0).Exists() || root.Contains(none) {
		t.Error("a missing node does not stay missing")
	}
	for node := range root.Walk(nil) {
		if node.IsLeaf() && root.At(node.Start()) != node {
			t.Errorf("%s is not found at its own offset", node)
		}
	}
}

func TestEmbeddedSnippetHasItsPlaceInTheFile(t *testing.T) {
	host := parseText(t, program).Root().At(strings.Index(program, "List"))
	top := host.Embed(Snippet{Span: host.Span(), Prefix: "(", Suffix: ")", Pick: func(root Node) Node { return root.Child(0).Child(0).Child(0) }})
	offset := strings.Index(program, "Box]")
	if box := top.At(offset); box.Text() != "Box" || box.Start() != offset || box.Enclosing("class_definition").Field("name").Text() != "Box" || !host.Contains(box) {
		t.Errorf("the snippet is %s", top)
	}
}

func TestShiftedTreeEqualsAParse(t *testing.T) {
	g, random := &Grammar{Language: python.Language}, rand.New(rand.NewPCG(1, 1))
	base := provider.NewFile("a.py", []byte(program))
	snapshot, _ := provider.NewStore(t.TempDir()).Unlisted().Overlay(provider.Change{Writes: []*provider.File{base}})
	names, shifts := []string{"x", "much_longer_name", "f", "_", "None", "class", "é", "a b"}, 0
	for range 300 {
		var change provider.Change
		for node := range parse(t, g, base).Root().Walk(nil) {
			if node.Is("identifier") && random.IntN(6) == 0 {
				change.Edits = append(change.Edits, provider.Edit{Location: node.Location(), Text: names[random.IntN(len(names))]})
			}
		}
		overlay, _ := snapshot.Overlay(change)
		file, _ := overlay.Read("a.py")
		if nodes, _ := g.shifted(t.Context(), file); nodes != nil {
			shifts++
		}
		if !slices.Equal(parse(t, g, file).nodes, parse(t, g, provider.NewFile("a.py", file.Bytes())).nodes) {
			t.Fatalf("the trees of %q differ", file.Bytes())
		}
	}
	if shifts < 50 {
		t.Errorf("only %d trees were shifted", shifts)
	}
}

func TestErrorsAndRepair(t *testing.T) {
	const text = "a = 1\nb = $c\n"
	tree := parseText(t, text)
	if len(tree.Errors()) != 1 || tree.Root().At(0).InError() || !tree.Root().At(strings.Index(text, "c")).InError() {
		t.Errorf("the errors are %v in %s", tree.Errors(), tree.Root())
	}
	g := &Grammar{Language: python.Language, Repair: func(source []byte) []byte { return bytes.ReplaceAll(source, []byte("$"), []byte("_")) }}
	if tree := parse(t, g, provider.NewFile("a.py", []byte(text))); tree.Errors() != nil || tree.Root().At(len(text)-2).Text() != "$c" {
		t.Errorf("the repaired tree is %s", tree.Root())
	}
}

func TestCancelledParseIsNotRemembered(t *testing.T) {
	g, file := &Grammar{Language: python.Language}, provider.NewFile("a.py", []byte(strings.Repeat("a = b(c)\n", 50_000)))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := g.Parse(ctx, file); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	if parse(t, g, file).Root().HasError() {
		t.Error("the second parse failed")
	}
}
