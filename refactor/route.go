package refactor

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// KindRoute is the kind of a [Symbol] that is a route.
const KindRoute provider.Kind = "endpoint"

const routeIDPrefix = "domain:endpoint:"

var (
	routeLabel     = regexp.MustCompile(`^(?:([A-Za-z]+) +)?(/\S*)$`)
	routeParameter = regexp.MustCompile(`[:*]\w+|\{[^}]*\}|<[^>]*>`)
)

// An endpoint is a route and its names.
type endpoint struct {
	provider.Route
	id, path string
}

func (e endpoint) label() string { return e.Method + " " + e.path }

func (v *view) describeEndpoint(e endpoint) Symbol {
	return Symbol{ID: e.id, Name: e.label(), Kind: KindRoute, Place: v.place(e.Path, e.Literal.Start)}
}

// selectsRoute reports whether a selector is "GET /users/:id", its path alone, or a route's id.
func (v *view) selectsRoute(selector string) bool {
	m := routeLabel.FindStringSubmatch(selector)
	isFile := strings.HasPrefix(selector, v.Root()) || strings.Contains(selector, "#") || positionRE.MatchString(selector)
	return strings.HasPrefix(selector, routeIDPrefix) || m != nil && (m[1] != "" || !isFile)
}

func (v *view) endpoints(ctx context.Context) ([]endpoint, error) {
	providers := v.providers
	all, err := gather(ctx, v.Files(func(path string) bool { return languageOf(providers, path) != noLanguage }), func(path string) (found []endpoint, _ error) {
		router, ok := v.analysis(v.languageOf(path)).(provider.Router)
		if file, err := v.Read(path); ok && err == nil && file.Path() == path {
			routes, _ := router.Routes(ctx, path) // a file that does not parse registers none
			for _, route := range routes {
				found = append(found, endpoint{Route: route, path: joinRoute(route.Prefix, string(file.Bytes()[route.Literal.Start:route.Literal.End]))})
			}
		}
		return found, nil
	})
	taken := map[string]int{}
	for i, e := range all {
		id := routeIDPrefix + idName(e.label())
		if taken[id]++; taken[id] > 1 {
			id += fmt.Sprint("~", taken[id])
		}
		all[i].id = id
	}
	return all, err
}

func joinRoute(prefix, own string) string {
	if prefix != "" && (own == "" || own == "/") {
		return prefix
	}
	return strings.TrimSuffix(prefix, "/") + "/" + strings.TrimPrefix(own, "/")
}

// routeShape spells every parameter alike, as a request would not tell them apart.
func routeShape(path string) string {
	return strings.TrimSuffix(routeParameter.ReplaceAllString(path, ":"), "/")
}

// findRoute returns the route that a selector names, and all of them.
func (v *view) findRoute(ctx context.Context, selector string) (endpoint, []endpoint, error) {
	all, err := v.endpoints(ctx)
	if err != nil {
		return endpoint{}, nil, err
	}
	var method, path string
	if m := routeLabel.FindStringSubmatch(selector); m != nil {
		method, path = strings.ToUpper(m[1]), m[2]
	}
	served := func(e endpoint) bool { return path != "" && (method == "" || e.Method == method) }
	for _, fits := range []func(endpoint) bool{
		func(e endpoint) bool { return e.id == selector || served(e) && e.path == path },
		func(e endpoint) bool { return served(e) && routeShape(e.path) == routeShape(path) },
		func(e endpoint) bool { return served(e) && routeShape(e.path) == routeShape(joinRoute(e.Prefix, path)) },
		func(e endpoint) bool {
			return path != "" && e.Method == "ANY" && routeShape(e.path) == routeShape(path)
		},
	} {
		found := slices.DeleteFunc(slices.Clone(all), func(e endpoint) bool { return !fits(e) })
		if len(found) == 1 {
			return found[0], all, nil
		} else if len(found) > 1 {
			refusal := refuse(StatusNotFound, "%q fits %d routes; choose one by its id", selector, len(found))
			for _, e := range found {
				refusal.Candidates = append(refusal.Candidates, v.describeEndpoint(e))
			}
			return endpoint{}, nil, refusal
		}
	}
	return endpoint{}, nil, refuse(StatusNotFound, "none of the %d routes here matches %q", len(all), selector)
}

// renameRoute changes a route's path literal.
func (w *Workspace) renameRoute(ctx context.Context, v *view, request RenameRequest) (*Plan, error) {
	e, all, err := v.findRoute(ctx, request.Symbol)
	if err != nil {
		return nil, err
	}
	file, err := v.Read(e.Path)
	if err != nil {
		return nil, err
	}
	own, err := newRouteLiteral(e, string(file.Bytes()[e.Literal.Start:e.Literal.End]), request.NewName)
	if err != nil {
		return nil, err
	}
	path := joinRoute(e.Prefix, own)
	op := newOperation(v, "rename_symbol", Resolved)
	patch := &provider.Patch{Splices: []provider.Splice{provider.Replace(provider.Location{Path: e.Path, Span: e.Literal}, own)}}
	doubt := func(reason string) {
		patch.Hazards = append(patch.Hazards, provider.Hazard{Location: provider.Location{Path: e.Path, Span: e.Literal}, Doubt: provider.Unproven, Reason: reason})
	}
	for _, other := range all {
		sharesMethod := other.Method == e.Method || other.Method == "ANY" || e.Method == "ANY"
		if other.id != e.id && other.Path == e.Path && other.Literal == e.Literal {
			doubt("this path also serves " + other.label() + ", which moves with it")
		} else if other.id != e.id && sharesMethod && routeShape(other.path) == routeShape(path) {
			return nil, conflicted([]Conflict{{Place: v.describeEndpoint(other).Place, Kind: NameCollision, Reason: other.label() + " is registered already"}})
		}
	}
	if !slices.Equal(routeParameter.FindAllString(e.path, -1), routeParameter.FindAllString(path, -1)) {
		doubt("the path's parameters change, and its handler may read them")
	}
	if op.hazards, err = v.routeClients(ctx, e, all); err != nil {
		return nil, err
	}
	if err := op.patch(patch); err != nil {
		return nil, err
	}
	plan, err := op.conclude(ctx, w, "")
	if err != nil {
		return nil, err
	}
	plan.Renames = []Renamed{{RenameRequest: request, OldName: e.path, FullNewName: path}}
	return plan, nil
}

// newRouteLiteral reads a new name: a path, perhaps after the same method, or a
// word to replace the last segment.
func newRouteLiteral(e endpoint, old, name string) (string, error) {
	m := routeLabel.FindStringSubmatch(name)
	switch {
	case name == "" || strings.ContainsAny(name, "\"'`\\\r\n\t$") || m == nil && strings.ContainsAny(name, " /"):
		return "", refuse(StatusInvalidNewName, "a route's new name is a path such as /people, or one word for its last segment")
	case m == nil && strings.Trim(old, "/") == "":
		return "", refuse(StatusInvalidNewName, "the last segment of %s is not written at the route; give a whole path", e.path)
	case m == nil:
		trimmed := strings.TrimSuffix(old, "/")
		return trimmed[:strings.LastIndexByte(trimmed, '/')+1] + name + old[len(trimmed):], nil
	case m[1] != "" && !strings.EqualFold(m[1], e.Method) && e.Method != "ANY":
		return "", refuse(StatusInvalidNewName, "a rename does not change the method, which is %s", e.Method)
	}
	// A path that does not repeat the prefix is taken to lie under it.
	if own, under := strings.CutPrefix(m[2], strings.TrimSuffix(e.Prefix, "/")+"/"); under {
		return "/" + own, nil
	}
	return m[2], nil
}

// routeClients lists the strings in source that may request a route.
func (v *view) routeClients(ctx context.Context, e endpoint, all []endpoint) ([]provider.Hazard, error) {
	fixed, _, hasParameters := strings.Cut(routeShape(e.path), ":")
	if strings.Trim(fixed, "/") == "" {
		return nil, nil
	}
	providers := v.providers
	paths, err := v.Search(ctx, fixed, func(path string) bool { return languageOf(providers, path) != noLanguage })
	if err != nil {
		return nil, err
	}
	return gather(ctx, paths, func(path string) (hazards []provider.Hazard, _ error) {
		file, err := v.Read(path)
		if err != nil {
			return []provider.Hazard{{Location: provider.Location{Path: path}, Doubt: provider.Unreadable, Reason: err.Error()}}, nil
		}
		trivia, _ := v.trivia(ctx, file) // without it, nothing counts as a string
		for _, hit := range file.Find(fixed) {
			t, inTrivia := triviaAt(trivia, hit.Start)
			before, after := string(file.Bytes()[max(t.Start, hit.Start-200):hit.Start]), string(file.Bytes()[hit.End:min(hit.End+2, len(file.Bytes()))])
			isFilePath := strings.HasPrefix(strings.TrimLeft(before, "\"'`"), ".")
			goesOn := !hasParameters && len(after) == 2 && (after[0] == '-' || after[0] == '/' && !strings.ContainsAny(after[1:], "\"'`?"))
			registers := slices.ContainsFunc(all, func(other endpoint) bool { return other.Path == path && other.Literal.Overlaps(hit) })
			if inTrivia && !t.IsComment && !isFilePath && !goesOn && !registers {
				hazards = append(hazards, provider.Hazard{Location: provider.Location{Path: path, Span: hit}, Doubt: provider.Reflection, Reason: "this string may request " + e.label()})
			}
		}
		return hazards, nil
	})
}
