package golang

import (
	"context"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/tenon-refactor/tenon/lang/golang/internal/skeleton"
	"github.com/tenon-refactor/tenon/lang/internal/parallel"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
	"github.com/tenon-refactor/tenon/provider"
)

// A flow is a place where a value of one type is used as another. That is what ties
// the names of two types' members together.
type flow struct {
	kind     flowKind
	from, to types.Type
	chunk    *chunk
	node     ast.Node
	// callee names the function that takes the value, and function is it if known.
	callee   string
	function types.Object
}

type flowKind uint8

const (
	assigned flowKind = iota
	// asserted is from.(to), which is decided as the program runs.
	asserted
	// unkeyed is a literal of the struct to, with its fields given by position.
	unkeyed
)

func (f flow) location() provider.Location { return f.chunk.src.locate(f.node) }

// maxFlowBytes bounds the source whose bodies one question checks.
const maxFlowBytes = 16 << 20

// flowsIn returns the flows of whole files, unless they are too many.
func (a *analysis) flowsIn(ctx context.Context, files []*header) (flows []flow, ok bool) {
	size := 0
	for _, h := range files {
		size += len(h.file.Bytes())
	}
	if size > maxFlowBytes {
		return nil, false
	}
	var chunks []*chunk
	for _, src := range parallel.Map(files, a.parse) {
		chunks = append(chunks, xslices.Filter(src.chunks, func(c *chunk) bool { return c.keyword != token.IMPORT && c.keyword != token.CONST })...)
	}
	return a.flowsOf(ctx, chunks), true
}

func (a *analysis) flowsOf(ctx context.Context, chunks []*chunk) []flow {
	return slices.Concat(parallel.Map(chunks, func(c *chunk) (flows []flow) {
		for _, build := range a.buildsOf(c.src.header) {
			if ctx.Err() == nil {
				flows = append(flows, a.bodyOf(c, build).flows...)
			}
		}
		return flows
	})...)
}

func overBudget(n *name) provider.Hazard {
	return provider.Hazard{Location: n.location(), Doubt: provider.OverBudget, Reason: "too much code uses this package to check every conversion of the type"}
}

func (r *bodyReader) add(f flow) {
	if _, isBasic := f.from.(*types.Basic); isBasic && isKnown(f.from) || f.to == nil {
		return
	}
	if f.from != f.to || f.kind == unkeyed || f.callee != "" && isAny(f.to) {
		f.chunk = r.chunk
		r.flows = append(r.flows, f)
	}
}

func (r *bodyReader) assign(value ast.Expr, to types.Type) {
	r.add(flow{kind: assigned, from: r.typeOf(value), to: to, node: value})
}

// assignAll pairs values, or the results of one call, with their destinations.
func (r *bodyReader) assignAll(values []ast.Expr, template flow, destination func(int) types.Type) {
	for i, value := range values {
		template.node = value
		if tuple, ok := r.typeOf(value).(*types.Tuple); ok {
			r.tuples[value] = true
			for j := range tuple.Len() {
				template.from, template.to = tuple.At(j).Type(), destination(j)
				r.add(template)
			}
		} else {
			template.from, template.to = r.typeOf(value), destination(i)
			r.add(template)
		}
	}
}

func (r *bodyReader) flowsOf(node ast.Node) {
	switch node := node.(type) {
	case *ast.Ident:
		r.instance(node)
	case *ast.CallExpr:
		r.call(node)
	case *ast.AssignStmt:
		r.assignAll(node.Rhs, flow{}, func(i int) types.Type { return r.info.TypeOf(node.Lhs[min(i, len(node.Lhs)-1)]) })
	case *ast.ValueSpec:
		if node.Type != nil {
			r.assignAll(node.Values, flow{}, func(int) types.Type { return r.typeOf(node.Type) })
		}
	case *ast.ReturnStmt:
		if len(r.results) > 0 {
			r.assignAll(node.Results, flow{}, func(i int) types.Type { return r.results[min(i, len(r.results)-1)] })
		}
	case *ast.SendStmt:
		r.assign(node.Value, elementOf(r.typeOf(node.Chan)))
	case *ast.RangeStmt:
		if node.Tok == token.ASSIGN && node.Value != nil {
			r.add(flow{from: elementOf(r.typeOf(node.X)), to: r.info.TypeOf(node.Value), node: node.Value})
		}
	case *ast.IndexExpr:
		if table, ok := r.typeOf(node.X).Underlying().(*types.Map); ok {
			r.assign(node.Index, table.Key())
		}
	case *ast.BinaryExpr:
		if node.Op == token.EQL || node.Op == token.NEQ {
			r.compare(node.X, node.Y)
		}
	case *ast.SwitchStmt:
		eachCase(node.Body, func(value ast.Expr) { r.compare(node.Tag, value) })
	case *ast.TypeAssertExpr:
		r.assert(node.X, node.Type)
	case *ast.TypeSwitchStmt:
		ast.Inspect(node.Assign, func(inner ast.Node) bool {
			if guard, ok := inner.(*ast.TypeAssertExpr); ok && guard.Type == nil {
				eachCase(node.Body, func(wanted ast.Expr) { r.assert(guard.X, wanted) })
			}
			return true
		})
	}
}

func eachCase(body *ast.BlockStmt, yield func(ast.Expr)) {
	for _, statement := range body.List {
		if clause, ok := statement.(*ast.CaseClause); ok {
			for _, expr := range clause.List {
				yield(expr)
			}
		}
	}
}

func (r *bodyReader) compare(x, y ast.Expr) {
	if x != nil && isKnown(r.typeOf(x)) && isKnown(r.typeOf(y)) {
		r.assign(x, r.typeOf(y))
		r.assign(y, r.typeOf(x))
	}
}

// assert records x.(T). The compiler demands that a concrete T implements x's type.
func (r *bodyReader) assert(x, wanted ast.Expr) {
	if wanted == nil {
		return
	}
	r.add(flow{kind: asserted, from: r.typeOf(x), to: r.typeOf(wanted), node: wanted})
	if !types.IsInterface(r.typeOf(wanted)) && !isAny(r.typeOf(x)) {
		r.assign(wanted, r.typeOf(x))
	}
}

// instance records that type arguments are used as their constraints.
func (r *bodyReader) instance(ident *ast.Ident) {
	instance, ok := r.info.Instances[ident]
	object := r.info.Uses[ident]
	if !ok || object == nil {
		return
	}
	if generic, ok := object.Type().(interface{ TypeParams() *types.TypeParamList }); ok {
		for i := range min(generic.TypeParams().Len(), instance.TypeArgs.Len()) {
			r.add(flow{from: instance.TypeArgs.At(i), to: generic.TypeParams().At(i).Constraint(), node: ident, callee: ident.Name, function: object})
		}
	}
}

func (r *bodyReader) call(call *ast.CallExpr) {
	var template flow
	if callee := skeleton.BaseName(call.Fun); callee != nil {
		template.callee, template.function = callee.Name, r.info.Uses[callee]
	}
	function := r.typeOf(call.Fun)
	signature, isFunction := function.Underlying().(*types.Signature)
	if _, isBuiltin := template.function.(*types.Builtin); isBuiltin && !isFunction {
		return
	}
	r.assignAll(call.Args, template, func(i int) types.Type {
		if !isFunction || r.info.Types[call.Fun].IsType() {
			return function // a conversion, or a call of something unknown
		}
		switch last := signature.Params().Len() - 1; {
		case i >= last && signature.Variadic() && !call.Ellipsis.IsValid():
			return elementOf(signature.Params().At(last).Type())
		case i <= last:
			return signature.Params().At(i).Type()
		}
		return nil
	})
}

func (r *bodyReader) literal(literal *ast.CompositeLit) {
	own := pointee(r.typeOf(literal))
	fields, isStruct := coreType(own).(*types.Struct)
	for i, element := range literal.Elts {
		pair, hasKey := element.(*ast.KeyValueExpr)
		switch {
		case isStruct && hasKey:
			r.assign(pair.Value, r.key(pair.Key, fields))
		case isStruct && i < fields.NumFields():
			r.assign(element, fields.Field(i).Type())
			if i == 0 {
				r.add(flow{kind: unkeyed, from: own, to: own, node: literal})
			}
		case hasKey:
			r.entry(pair, coreType(own))
		default:
			r.assign(element, elementOf(own))
		}
	}
}

// entry reads key: value in the literal of a map, an array or something unknown.
func (r *bodyReader) entry(pair *ast.KeyValueExpr, container types.Type) {
	r.assign(pair.Value, elementOf(container))
	if table, ok := container.(*types.Map); ok {
		r.assign(pair.Key, table.Key())
	}
	_, hasElements := container.(interface{ Elem() types.Type })
	if key, ok := pair.Key.(*ast.Ident); ok && hasElements {
		r.uses[key] = use{}
	}
}
