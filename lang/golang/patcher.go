package golang

import (
	"fmt"
	"go/ast"
	"slices"

	"github.com/tenon-refactor/tenon/provider"
)

// A patcher builds the patch of one operation.
type patcher struct {
	*analysis
	provider.Patch
	// dropped is the code that goes.
	dropped []fragment
	// receivers holds, by their present paths, the files that may gain imports.
	receivers map[string]*receiver
}

type fragment struct {
	src  *source
	span provider.Span
}

func (a *analysis) newPatcher() *patcher {
	// A cycle of packages is objected to, and files of one package import nothing of each other.
	return &patcher{analysis: a, receivers: map[string]*receiver{}, Patch: provider.Patch{CyclesAreSafe: true}}
}

func objection(kind provider.ObjectionKind, reason string) *provider.Patch {
	return &provider.Patch{Objection: &provider.Objection{Kind: kind, Reason: reason}}
}

// object declines the operation for its first reason, and collects that reason's
// places. The name to blame may be nil.
func (p *patcher) object(kind provider.ObjectionKind, blamed *name, format string, args ...any) {
	reason := fmt.Sprintf(format, args...)
	if p.Objection == nil {
		p.Objection = &provider.Objection{Kind: kind, Reason: reason}
	}
	if blamed != nil && p.Objection.Reason == reason {
		p.Objection.Places = append(p.Objection.Places, blamed.location())
	}
}

func (p *patcher) hazard(at provider.Location, doubt provider.Doubt, reason string) {
	p.Hazards = append(p.Hazards, provider.Hazard{Location: at, Doubt: doubt, Reason: reason})
}

func (p *patcher) splice(splices ...provider.Splice) { p.Splices = append(p.Splices, splices...) }

func (p *patcher) replace(at provider.Location, text string) { p.splice(provider.Replace(at, text)) }

// remove deletes a statement or a declaration, with its lines or its semicolon.
func (p *patcher) remove(src *source, span provider.Span) {
	if span.Start == span.End {
		return
	}
	if content := src.file.Bytes(); span.End < len(content) && content[span.End] == ';' {
		span.End++
	}
	p.splice(src.text().Delete(span))
	p.dropped = append(p.dropped, fragment{src, span})
}

func (p *patcher) isDropped(n *name) bool { return p.drops(n.src, n) }

func (p *patcher) drops(src *source, node ast.Node) bool {
	return slices.ContainsFunc(p.dropped, func(f fragment) bool { return f.src == src && f.span.Contains(src.span(node)) })
}
