package graph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// Certainty says whether an answer is whole.
type Certainty struct {
	// Epistemic is "exact", or else "lower-bound": there may be more than is listed.
	Epistemic string `json:"epistemic"`
	// Boundaries say why it is a lower bound, and Causes counts the doubts by kind.
	Boundaries []string               `json:"boundaries,omitempty"`
	Causes     map[provider.Doubt]int `json:"causes,omitempty"`
	// Uncertain is a page of the UncertainCount references that may belong in the answer.
	Uncertain      []Uncertainty `json:"uncertainReferences,omitempty"`
	UncertainCount int           `json:"uncertainCount,omitempty"`
}

// Exact reports whether nothing is uncertain.
func (c Certainty) Exact() bool { return c.Epistemic == "exact" }

// An Uncertainty is a place that may use a symbol, and that a reader must check.
type Uncertainty struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Position is "path:line:column".
	Position string         `json:"position"`
	Kind     provider.Doubt `json:"kind"`
	Reason   string         `json:"reason"`
	Excerpt  string         `json:"excerpt"`
	// About is the id of the symbol that it may use or, going downstream, that it is in.
	About string `json:"about,omitempty"`
}

// maxExamined is how many symbols of one answer are searched for uses that do not spell their name.
const maxExamined = 2000

// bounds collects the reasons that an answer may be incomplete.
type bounds struct {
	*view
	withTests bool
	doubts    []placedDoubt
	seen      map[provider.SymbolID]bool
	notes     []string
	// unexamined are the nodes whose implicit uses are yet to be looked for.
	unexamined []nodeID
}

type placedDoubt struct {
	provider.Hazard
	about nodeID
}

func (v *view) newBounds(withTests bool) *bounds {
	return &bounds{view: v, withTests: withTests, seen: map[provider.SymbolID]bool{}}
}

func (b *bounds) note(text string) {
	if !slices.Contains(b.notes, text) {
		b.notes = append(b.notes, text)
	}
}

func (b *bounds) add(about nodeID, h provider.Hazard) {
	at, in := provider.SymbolID{Path: h.Path, Offset: h.Start}, b.ownerAt(h.Location)
	if !b.seen[at] && (b.withTests || in == noNode || !b.nodes[in].isTest) {
		b.seen[at], b.doubts = true, append(b.doubts, placedDoubt{h, about})
	}
}

func (b *bounds) addReference(about nodeID, path string, r provider.Reference) {
	b.add(about, provider.Hazard{Location: provider.Location{Path: path, Span: r.Span}, Doubt: r.Doubt, Reason: r.Reason})
}

func (b *bounds) addFamily(n nodeID, family provider.Family, external string) {
	for _, h := range family.Hazards {
		// What starts a program or registers a route is known: it is an entry point.
		in := b.ownerAt(h.Location)
		if isEntry := b.nodes[n].isLaunched() || in != noNode && b.nodes[in].label() == labelRoute; h.Doubt != provider.ImplicitProtocol || !isEntry {
			b.add(n, h)
		}
	}
	// A constructor's name is prescribed, but its calls are those of its type.
	isStartup := b.nodes[n].isLaunched() || b.nodes[n].decl.qualified() == "init"
	if why := cmp.Or(family.Fixed, external); why != "" && b.nodes[n].label() != labelConstructor && !isStartup {
		at := provider.Span{Start: b.nodes[n].decl.main.name, End: b.nodes[n].decl.main.name + 1}
		b.add(n, provider.Hazard{
			Location: provider.Location{Path: b.nodes[n].path, Span: at}, Doubt: provider.ImplicitProtocol,
			Reason: "the language or a dependency may call it without naming it: " + why,
		})
	}
}

func (b *bounds) addUsage(n nodeID, usage *provider.Usage) {
	for _, o := range usage.Uncertain {
		b.addReference(n, o.Path, o.Reference)
	}
	b.addFamily(n, usage.Family, usage.External)
}

// addUnseenUsers adds what may use a node, though no edge says so.
func (b *bounds) addUnseenUsers(ctx context.Context, id nodeID) (err error) {
	defer survive(&err)
	n := b.nodes[id]
	if n.decl == nil || n.label() == labelRoute {
		return nil
	}
	about := n.decl.ids(n.path)
	for _, base := range b.bases(id) {
		about = append(about, b.nodes[base].decl.ids(b.nodes[base].path)...)
	}
	b.unexamined = append(b.unexamined, id)
	return b.addNamesakes(ctx, id, about)
}

// examine looks for uses that do not spell a name. That is a search for each symbol,
// so it stops once the answer is a lower bound anyway.
func (b *bounds) examine(ctx context.Context) (err error) {
	defer survive(&err)
	for i, id := range b.unexamined {
		if i == maxExamined || len(b.doubts)+len(b.notes) > 0 {
			b.note("symbols beyond the target were not all searched for implicit uses")
			return nil
		}
		n := b.nodes[id]
		family, err := b.analysisOf(n.path).Family(ctx, n.decl.ids(n.path))
		if err != nil {
			return err
		}
		external, err := b.externalBase(ctx, n)
		if err != nil {
			return err
		}
		b.addFamily(id, *family, external)
		if n.label() != labelConstructor {
			b.addStrangers(id, family.Members)
		}
	}
	return nil
}

// externalBase describes what a method overrides outside the repository, if anything.
func (b *bounds) externalBase(ctx context.Context, n node) (string, error) {
	if !n.isCallable() || n.decl.container == "" {
		return "", nil
	}
	name := provider.Span{Start: n.decl.main.name, End: n.decl.main.name + 1}
	references, err := b.analysisOf(n.path).References(ctx, provider.Query{Path: n.path, Span: name})
	for _, r := range references {
		if r.Role == provider.Declaration && r.External != "" {
			return r.External, err
		}
	}
	return "", err
}

// addStrangers adds the members of a node's family that no edges tie to it, as where a
// value is given to a type of the same shape.
func (b *bounds) addStrangers(id nodeID, members []provider.Symbol) {
	tied := b.twins(id)
	for i := 0; i < len(tied) && len(members) > 1; i++ {
		for _, edges := range [][]int32{b.out.of(tied[i]), b.in.of(tied[i])} {
			for e := range b.each(edges) {
				if other := e.from + e.to - tied[i]; e.relation.isOverride() && !slices.Contains(tied, other) {
					tied = append(tied, other)
				}
			}
		}
	}
	for _, member := range members {
		b.resolve(member.ID, 0, func(other nodeID) {
			if !slices.Contains(tied, other) && len(b.in.of(other)) > 0 {
				at := provider.Location{Path: member.ID.Path, Span: provider.Span{Start: member.ID.Offset, End: member.ID.Offset + 1}}
				b.add(id, provider.Hazard{Location: at, Doubt: provider.Unproven, Reason: "a use of this declaration may reach " + b.nodes[id].decl.qualified()})
			}
		})
	}
}

// addNamesakes adds the uncertain references of a node's name that its provider cannot rule out.
func (b *bounds) addNamesakes(ctx context.Context, id nodeID, about []provider.SymbolID) error {
	n := b.nodes[id]
	for _, file := range b.doubted[n.name()] {
		in := b.nodes[file]
		if b.indexOf(in.path) != b.indexOf(n.path) || in.isTest && !b.withTests || n.decl.local && in.survey != n.survey {
			continue
		}
		references, err := b.analysisOf(in.path).References(ctx, provider.Query{Path: in.path, Name: n.name(), About: about})
		if err != nil {
			return err
		}
		for _, r := range references {
			if r.Binding == provider.Uncertain {
				b.addReference(id, in.path, r)
			}
		}
	}
	for _, file := range b.failed {
		if text, err := b.snapshot.Read(b.nodes[file].path); err != nil || text.Find(n.name()) != nil {
			b.addFailure(id, file)
		}
	}
	return nil
}

func (b *bounds) addFailure(about, file nodeID) {
	at := provider.Location{Path: b.nodes[file].path, Span: provider.Span{Start: provider.WholeFile}}
	b.add(about, provider.Hazard{Location: at, Doubt: provider.Unreadable, Reason: b.nodes[file].failure})
}

// addUnseenCallees adds the uncertain references in a node that may mean another node.
func (b *bounds) addUnseenCallees(id nodeID) {
	n := b.nodes[id]
	if n.failure != "" {
		b.addFailure(id, id)
	}
	for _, d := range n.doubts {
		if d.from == n.decl && b.named[d.name] != nil {
			at := provider.Location{Path: n.path, Span: provider.Span{Start: d.offset, End: d.offset + len(d.name)}}
			b.add(id, provider.Hazard{Location: at, Doubt: d.kind, Reason: d.reason})
		}
	}
}

func (b *bounds) certainty(p *Page) Certainty {
	for _, gap := range b.snapshot.Gaps(func(string) bool { return false }) {
		if gap.Unreadable {
			b.note(gap.Path + " could not be read: " + gap.Reason)
		}
	}
	c := Certainty{Epistemic: "exact", Boundaries: b.notes, UncertainCount: len(b.doubts)}
	if len(b.doubts) > 0 {
		c.Boundaries = slices.Insert(c.Boundaries, 0, fmt.Sprintf("uncertain references: %d", len(b.doubts)))
		c.Causes = map[provider.Doubt]int{}
	}
	if c.Boundaries != nil {
		c.Epistemic = "lower-bound"
	}
	for _, d := range b.doubts {
		c.Causes[cmp.Or(d.Doubt, provider.Unproven)]++
	}
	for _, d := range cut(p, b.doubts) {
		c.Uncertain = append(c.Uncertain, b.describe(d))
	}
	return c
}

// excerptReach is how much of a long line is kept on each side of a place.
const excerptReach = 80

func (v *view) describe(d placedDoubt) Uncertainty {
	u := Uncertainty{File: d.Path, Position: d.Path, Kind: cmp.Or(d.Doubt, provider.Unproven), Reason: d.Reason, About: v.nodes[d.about].id()}
	if file, err := v.snapshot.Read(d.Path); err == nil && d.Start >= 0 && d.Start <= len(file.Bytes()) {
		line, column := file.Position(d.Start)
		start, end, _ := file.Line(line)
		text := source{File: file}.text(provider.Span{Start: max(start, d.Start-excerptReach), End: min(end, d.Start+excerptReach)})
		u.Line, u.Position, u.Excerpt = line, fmt.Sprintf("%s:%d:%d", d.Path, line, column), strings.ToValidUTF8(strings.Trim(text, " \t\r\uFEFF"), "")
	}
	return u
}
