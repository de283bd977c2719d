package golang

import (
	"context"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// joinIdenticalStructs ties the fields of struct types whose values are assigned or
// converted to each other, which takes the same names in the same order:
//
//	type point struct{ X int }
//	var p = point(struct{ X int }{1})
func (f *family) joinIdenticalStructs(ctx context.Context) {
	for size := 0; size < len(f.members); {
		size = len(f.members)
		f.eachIdenticalField(ctx, f.members, func(flow flow, other *types.Var) {
			if n := f.nameAt(other.Pos()); n != nil && n.kind == provider.Field {
				f.add(n)
			} else {
				f.fix(flow, "its struct must stay identical to one")
			}
		})
	}
}

// checkEmbeddingStructs does the same for the fields that are named after a type.
func (f *family) checkEmbeddingStructs(ctx context.Context) {
	var embeddings []*name
	for _, n := range f.members {
		embeddings = append(embeddings, f.embeddings(n)...)
	}
	f.eachIdenticalField(ctx, embeddings, func(flow flow, other *types.Var) {
		if n := f.nameAt(other.Pos()); n == nil || !f.owns(n.src.header) {
			f.fix(flow, "a struct that embeds it must stay identical to one")
		} else {
			f.warn(flow.location(), provider.Unproven, "%s must keep the same field names as %s", typeName(flow.from), typeName(flow.to))
		}
	})
}

// eachIdenticalField gives the fields outside the family that must be named like one in it.
func (f *family) eachIdenticalField(ctx context.Context, own []*name, yield func(flow, *types.Var)) {
	flows := f.flowsBetweenLookalikes(ctx, own)
	for _, flow := range flows {
		matchStructs(flow, func(x, y *types.Struct) {
			for i := range x.NumFields() {
				if x.Field(i).Name() != own[0].Name {
					continue
				}
				if from, to := f.has(x.Field(i).Pos()), f.has(y.Field(i).Pos()); from && !to {
					yield(flow, y.Field(i))
				} else if to && !from {
					yield(flow, x.Field(i))
				}
			}
		})
	}
	f.joinAssertedStructs(own, flows)
}

// matchStructs tells of the struct types that a flow needs to be identical.
func matchStructs(flow flow, onStructs func(x, y *types.Struct)) {
	wanted, ok := flow.to.Underlying().(*types.Interface)
	if !ok || coreType(flow.to) != wanted && wanted.NumMethods() == 0 {
		(&matcher{onStructs: onStructs}).match(coreType(pointee(flow.from)), coreType(pointee(flow.to)))
		return
	}
	for model := range wanted.Methods() {
		if own := methodOf(flow.from, model); own != nil {
			(&matcher{onStructs: onStructs}).match(own.Type(), model.Type())
		}
	}
}

// joinAssertedStructs ties an unnamed struct in an assertion to all that it can match.
func (f *family) joinAssertedStructs(own []*name, flows []flow) {
	for _, flow := range flows {
		wanted, ok := types.Unalias(pointee(flow.to)).(*types.Struct)
		if flow.kind != asserted || !ok || own[0].kind != provider.Field {
			continue
		}
		identical := xslices.Filter(f.lookalikes(own), func(n *name) bool {
			return new(matcher).match(f.typeAround(n), wanted)
		})
		if slices.ContainsFunc(identical, func(n *name) bool { return slices.Contains(f.members, n) }) {
			for _, n := range xslices.Filter(identical, func(n *name) bool { return n.kind != "" }) {
				f.add(n)
			}
		}
	}
}

func shapeAround(n *name) string {
	if holder, ok := n.holder.(*ast.StructType); ok {
		return shapeOf(holder)
	}
	return ""
}

// lookalikes returns the fields of the same name, in structs with the same field
// names, as the given ones, which are among them.
func (a *analysis) lookalikes(own []*name) []*name {
	shapes := make([]string, len(own))
	for i, n := range own {
		shapes[i] = shapeAround(n)
	}
	return xslices.Filter(a.namesakes(own[0]), func(n *name) bool { return n.isField() && slices.Contains(shapes, shapeAround(n)) })
}

// flowsBetweenLookalikes returns the flows that may tie the fields to others. Most
// structs look like no other, and then nothing is checked.
func (f *family) flowsBetweenLookalikes(ctx context.Context, own []*name) []flow {
	own = xslices.Filter(own, (*name).isField)
	if len(own) == 0 {
		return nil
	}
	alike := f.lookalikes(own)
	if len(alike) <= len(own) && !f.looksLikeOutside(own) {
		return nil
	}
	// The types of a function's body meet others only there, or in an assertion.
	if !slices.ContainsFunc(own, func(n *name) bool { return !n.isInBody() }) {
		var chunks []*chunk
		for _, n := range alike {
			if !slices.Contains(chunks, n.chunk) {
				chunks = append(chunks, n.chunk)
			}
		}
		return f.flowsOf(ctx, chunks)
	}
	flows, ok := f.flowsIn(ctx, f.audience(own))
	if !ok {
		f.hazards = append(f.hazards, overBudget(own[0]))
	}
	return flows
}

func (n *name) isInBody() bool {
	function, ok := n.node.(*ast.FuncDecl)
	return ok && function.Body != nil && function.Body.Pos() < n.Pos()
}

// looksLikeOutside reports whether a dependency has a struct with the same field names.
func (a *analysis) looksLikeOutside(own []*name) bool {
	own = xslices.Filter(own, func(n *name) bool {
		return !slices.ContainsFunc(strings.Fields(shapeAround(n)), func(word string) bool { return !ast.IsExported(word) })
	})
	if len(own) == 0 || own[0].isEmbedded() { // a dependency cannot embed the repository's type
		return false
	}
	outside, _ := a.dependenciesOf(a.audience(own), false)
	return slices.ContainsFunc(outside, func(u *unit) bool {
		return slices.ContainsFunc(own, func(n *name) bool { return u.surface().shapes[shapeAround(n)] })
	})
}
