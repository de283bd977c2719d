package kotlin

import (
	"regexp"
	"slices"

	"github.com/tenon-refactor/tenon/lang/internal/binder"
	"github.com/tenon-refactor/tenon/lang/internal/syntax"
	"github.com/tenon-refactor/tenon/lang/internal/xslices"
)

func isMultiplatform(n node) bool { return has(n, "expect", "actual") }

var (
	platformFolder = regexp.MustCompile(`(?:^|/)([a-z]\w*?)(?:Unit|Instrumented)?(?:Main|Test)/`)
	platforms      syntax.Note[string]
)

// platformOf returns the platform of a node's source set, such as "jvm" for jvmMain, or "".
func platformOf(n node) string {
	return platforms.Of(n.Root(), func() string {
		if match := platformFolder.FindStringSubmatch(n.Path()); match != nil {
			return match[1]
		}
		return ""
	})
}

// isOfOtherPlatform reports whether a declaration is one that only another platform than that of a place has.
func (q query) isOfOtherPlatform(declaration, at node) bool {
	own, other := platformOf(at), platformOf(declaration)
	if own == "" || other == "" || other == own || other == "common" || has(declaration, "actual") {
		return false
	}
	top := topOf(declaration)
	return own == "common" || top != declaration && has(top, "actual") && isClass(top) &&
		slices.ContainsFunc(q.twins(declOf(top)), func(twin *decl) bool { return platformOf(twin.Node) == own })
}

// twins returns a class with its expect and actual declarations, the expected one first.
func (q query) twins(d *decl) []*decl {
	var all []*decl
	switch {
	case !isOurs(d), !isMultiplatform(d.Node) && !isMultiplatform(topOf(d.Node)):
	case isTopLevel(d):
		all = xslices.Filter(q.declaredIn(packageOf(d.Node), d.Name), func(other *decl) bool { return other.Space == classes && isMultiplatform(other.Node) })
	case isMember(d):
		for _, outer := range q.twins(declOf(d.Scope)) {
			if !d.Node.Is("companion_object") {
				all = append(all, membersOf(outer.Node, d.Name, classes)...)
			} else if companion := companionOf(outer.Node); companion != nil {
				all = append(all, companion)
			}
		}
	}
	expected := xslices.Filter(all, func(other *decl) bool { return has(other.Node, "expect") })
	return binder.Merge(expected, all, []*decl{d})
}

// twinParameters returns the parameters and type parameters that expect and actual must name alike.
func (q query) twinParameters(d *decl) (twins []*decl) {
	if !d.Node.Is("parameter", "class_parameter", "type_parameter") || !isMultiplatform(topOf(d.Node)) {
		return nil
	}
	var holders []node
	if d.Scope.Is("secondary_constructor") || isClass(d.Scope) {
		for _, twin := range q.twins(declOf(classAround(d.Node))) {
			holders = append(holders, xslices.Filter(constructorsOf(twin.Node), func(holder node) bool {
				return writtenParameters(holder) == writtenParameters(d.Scope) && d.Space == values
			})...)
			if d.Space == classes {
				holders = append(holders, twin.Node)
			}
		}
	} else if function := declOf(d.Scope); !isLocal(function) {
		// An override in an actual class stands for the one that the expect class inherits.
		for _, twin := range q.tiedTo(function) {
			if qualifiedName(twin) == qualifiedName(function) || has(topOf(d.Node), "actual") && !isMultiplatform(d.Scope) {
				holders = append(holders, twin.Node)
			}
		}
	}
	for _, holder := range holders {
		twins = append(twins, xslices.Filter(scopes.Of(holder).Named(d.Name, d.Space), func(other *decl) bool { return other.Node.Is("parameter", "class_parameter", "type_parameter") })...)
	}
	return twins
}
