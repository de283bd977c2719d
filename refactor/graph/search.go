package graph

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tenon-refactor/tenon/refactor"
)

// A SearchRequest asks for the code that some words describe.
type SearchRequest struct {
	Text string
	// Hint is further words, which only reorder what Text finds.
	Hint string
	// Limit is the number of flows, by default 5, and MaxSymbols that of the symbols
	// shown for each, by default 10.
	Limit, MaxSymbols int
	IncludeContent    bool
}

// Found is the answer of [Graph.Search]. Each list has the best first.
type Found struct {
	Flows []FoundFlow `json:"processes"`
	// FlowSymbols are the steps of those flows, each once.
	FlowSymbols []Match `json:"process_symbols"`
	// Definitions are the best matches that are in none of them.
	Definitions []Match `json:"definitions"`
	// MatchCount is the number of symbols that match, shown or not.
	MatchCount int `json:"match_count"`
	// Warning names files that could not be searched.
	Warning string `json:"warning,omitempty"`
}

// A FoundFlow is a flow with SymbolCount matching steps.
type FoundFlow struct {
	ID          string  `json:"id"`
	Summary     string  `json:"summary"`
	Priority    float64 `json:"priority"`
	SymbolCount int     `json:"symbol_count"`
	Type        string  `json:"process_type"`
	StepCount   int     `json:"step_count"`
}

// A Match is a symbol that was found, or with no score a step beside one.
type Match struct {
	Symbol
	Score     float64 `json:"score"`
	Module    string  `json:"module"`
	Content   string  `json:"content,omitempty"`
	FlowID    string  `json:"process_id,omitempty"`
	StepIndex int     `json:"step_index,omitempty"`
}

const (
	maxSearchText  = 10_000
	maxDefinitions = 20
)

// Search ranks symbols by the words of their names, paths and doc comments, and groups them by flow.
func (g *Graph) Search(ctx context.Context, request SearchRequest) (_ *Found, err error) {
	if request.Limit, err = bounded("limit", request.Limit, 5, 100); err != nil {
		return nil, err
	}
	if request.MaxSymbols, err = bounded("max_symbols", request.MaxSymbols, 10, 200); err != nil {
		return nil, err
	}
	if len(request.Text)+len(request.Hint) > maxSearchText || len(termsOf(request.Text)) == 0 {
		return nil, refuse(refactor.StatusInvalidArgs, "a search takes at least one word, and at most %d bytes", maxSearchText)
	}
	return viewing(ctx, g, func(v *view) (*Found, error) {
		scores, hints := v.rank(request.Text), v.rank(request.Hint)
		var ranked []nodeID
		for n, score := range scores {
			if score > 0 {
				scores[n], ranked = math.Round(1000*(score+min(hints[n], score)/5))/1000, append(ranked, nodeID(n))
			}
		}
		slices.SortStableFunc(ranked, func(a, b nodeID) int { return cmp.Compare(scores[b], scores[a]) })
		r := &ranking{view: v, SearchRequest: request, scores: scores, shown: map[nodeID]bool{}}
		return r.group(ranked), ctx.Err()
	})
}

type ranking struct {
	*view
	SearchRequest
	scores []float64
	shown  map[nodeID]bool
}

// group gives each of the best matches a flow, unless an earlier flow has it already.
func (r *ranking) group(ranked []nodeID) *Found {
	found := &Found{Flows: []FoundFlow{}, FlowSymbols: []Match{}, Definitions: []Match{}, MatchCount: len(ranked)}
	for _, n := range ranked {
		switch through := r.flows().through[n]; {
		case r.shown[n]:
		case through != nil && len(found.Flows) < r.Limit:
			best := slices.MaxFunc(through, func(a, b int32) int { return cmp.Compare(r.worth(a), r.worth(b)) })
			r.addFlow(found, r.flows().all[best], n)
		case len(found.Definitions) < maxDefinitions:
			found.Definitions = append(found.Definitions, r.match(n))
		}
	}
	found.Definitions = slices.DeleteFunc(found.Definitions, func(m Match) bool {
		return slices.ContainsFunc(found.FlowSymbols, func(step Match) bool { return step.ID == m.ID })
	})
	if len(r.failed) > 0 {
		found.Warning = "some files were not searched: " + r.nodes[r.failed[0]].failure
	}
	return found
}

func (r *ranking) worth(number int32) (sum float64) {
	for _, n := range r.flows().all[number].steps {
		sum += r.scores[n]
	}
	return sum
}

func (r *ranking) addFlow(found *Found, f flow, best nodeID) {
	summary := FoundFlow{ID: f.id, Summary: f.label, Priority: r.scores[best], Type: f.kind(), StepCount: len(f.steps)}
	steps := slices.Clone(f.steps)
	slices.SortStableFunc(steps, func(a, b nodeID) int { return cmp.Compare(r.scores[b], r.scores[a]) })
	for i, n := range steps {
		if r.scores[n] > 0 {
			summary.SymbolCount++
		}
		if i < r.MaxSymbols && !r.shown[n] {
			m := r.match(n)
			m.FlowID, m.StepIndex = f.id, slices.Index(f.steps, n)+1
			r.shown[n], found.FlowSymbols = true, append(found.FlowSymbols, m)
		}
	}
	found.Flows = append(found.Flows, summary)
}

func (r *ranking) match(id nodeID) Match {
	n := r.nodes[id]
	m := Match{Symbol: n.symbol(), Score: r.scores[id], Module: n.module()}
	if r.IncludeContent && n.decl != nil {
		m.Content = r.content(n)
	}
	return m
}

// A document is the terms that a node is found by.
type document struct{ name, place, doc []string }

// documents returns that of the file, and then those of its declarations.
func (s *survey) documents() []document {
	stem := strings.TrimSuffix(s.path, path.Ext(s.path))
	place := termsOf(stem)
	documents := []document{{name: termsOf(path.Base(stem)), place: termsOf(path.Dir(stem))}}
	for _, d := range s.decls {
		documents = append(documents, document{termsOf(d.name), slices.Concat(termsOf(d.container), place), termsOf(d.doc)})
	}
	return documents
}

// rank scores each node by BM25F: a term counts most in a name, and least in a long comment.
func (m *model) rank(text string) []float64 {
	const saturation = 1.2
	scores, weights := make([]float64, len(m.nodes)), make([]float64, len(m.nodes))
	terms := termsOf(text)
	slices.Sort(terms)
	for _, term := range slices.Compact(terms) {
		holders := 0
		for i, n := range m.nodes {
			d := n.terms()[nodeOf(0, n.decl)]
			if weights[i] = 4*share(d.name, term, 2) + 0.7*share(d.place, term, 5) + share(d.doc, term, 20); weights[i] > 0 {
				holders++
			}
		}
		rarity := math.Log(1 + (float64(len(m.nodes)-holders)+0.5)/(float64(holders)+0.5))
		for i, weight := range weights {
			scores[i] += rarity * weight * (saturation + 1) / (weight + saturation)
		}
	}
	for i, n := range m.nodes {
		if scores[i] *= n.score(); n.decl == nil || n.decl.isData() {
			scores[i] *= 0.8
		}
		if strings.EqualFold(n.name(), strings.TrimSpace(text)) {
			scores[i] *= 2
		}
	}
	return scores
}

// share counts a term in a field, for less if the field is longer than usual.
func share(field []string, term string, usualLength float64) (count float64) {
	for _, each := range field {
		if each == term {
			count++
		}
	}
	return count / (0.5 + 0.5*float64(len(field))/usualLength)
}

// termsOf splits text into stems: parseHTTPHeaders gives pars, http and header.
func termsOf(text string) (terms []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '_' || isNotWord(r) }) {
		runes, start := []rune(word), 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || unicode.IsUpper(runes[i]) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1])) {
				terms, start = append(terms, stem(strings.ToLower(string(runes[start:i])))), i
			}
		}
	}
	return terms
}

// stem drops English endings, so that validate, validates and validation meet.
func stem(word string) string {
	for _, endings := range [][]string{{"ies", "s"}, {"ion", "ing", "ed", "er", "or", "e", "y"}} {
		for _, ending := range endings {
			if root, ends := strings.CutSuffix(word, ending); ends && len(root) >= 3 && (ending != "s" || !strings.HasSuffix(root, "s")) && (len(root) > 3 || len(ending) == 1 || ending == "ies") {
				word = root
				break
			}
		}
	}
	return word
}
