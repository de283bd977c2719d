package syntax

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// shifted derives an overlay's nodes from those of its base, where every edit
// swaps one plain identifier for another: the tokens are then the same, so the
// tree is too. It returns nil where the file must be parsed.
func (g *Grammar) shifted(ctx context.Context, file *provider.File) ([]flatNode, error) {
	base, edits := file.Base()
	if base == nil || g.Extract != nil {
		return nil, nil
	}
	tree, err := g.Parse(ctx, base)
	if err != nil || tree.Root().HasError() {
		return nil, ctx.Err()
	}
	ends, growth := make([]uint32, len(edits)), make([]int, len(edits)+1)
	for i, edit := range edits {
		if !tree.swapsIdentifier(edit) {
			return nil, nil
		}
		ends[i], growth[i+1] = uint32(edit.End), growth[i]+len(edit.Text)-(edit.End-edit.Start)
	}
	nodes, passed := slices.Clone(tree.nodes), 0
	for i := range nodes {
		n := &nodes[i]
		for passed < len(ends) && ends[passed] <= n.start {
			passed++
		}
		inside := passed
		for inside < len(ends) && ends[inside] <= n.end {
			inside++
		}
		n.start, n.end = uint32(int(n.start)+growth[passed]), uint32(int(n.end)+growth[inside])
	}
	return nodes, nil
}

func (t *Tree) swapsIdentifier(edit provider.Edit) bool {
	leaf := t.Root().At(edit.Start)
	if leaf.Span() != edit.Span || !strings.HasSuffix(leaf.Kind(), "identifier") {
		return false
	}
	// Before a quote or a hash, a name could become the prefix of a literal.
	if edit.End < len(t.source) && strings.IndexByte(`"'#`, t.source[edit.End]) >= 0 {
		return false
	}
	for _, name := range []string{leaf.Text(), edit.Text} {
		if !plainName.MatchString(name) || t.grammar.tokens[strings.ToLower(name)] {
			return false
		}
	}
	return true
}
