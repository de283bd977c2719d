package answer

import (
	"errors"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/refactor/graph"
)

// A GraphAnswer is that of a tool of the graph profile.
type GraphAnswer interface{ About() *Subject }

// A Subject names the tree that an answer is about.
type Subject struct {
	Repo       string     `json:"repo,omitempty"`
	Repository string     `json:"repository,omitempty"`
	Worktree   string     `json:"worktree,omitempty"`
	Staleness  *Staleness `json:"staleness,omitempty"`
	Next       string     `json:"next,omitempty"`
}

// About returns s.
func (s *Subject) About() *Subject { return s }

// Staleness always has the status "current".
type Staleness struct {
	Status     string `json:"status"`
	Branch     string `json:"branch,omitempty"`
	LastCommit string `json:"lastCommit,omitempty"`
}

// Name fills in the repository, and the worktree that was looked at.
func (s *Subject) Name(repository, worktree graph.Repository) {
	s.Repo, s.Repository, s.Worktree = repository.Name, repository.Path, worktree.Path
	s.Staleness = &Staleness{"current", worktree.Branch, worktree.LastCommit}
}

// Repositories is the answer of list_repos.
type Repositories struct {
	Repositories []listed          `json:"repositories"`
	Page         graph.ListingPage `json:"pagination"`
	Subject
}

type listed struct {
	graph.Repository
	StoragePath      string    `json:"storagePath"` // nothing is stored
	SourceAvailable  bool      `json:"sourceAvailable"`
	ContentRetention string    `json:"contentRetention"`
	Staleness        Staleness `json:"staleness"`
}

// Listed describes a page of repositories.
func Listed(listing *graph.Listing) *Repositories {
	return &Repositories{Page: listing.Page, Repositories: mapped(listing.Repositories, func(r graph.Repository) listed {
		return listed{r, "", true, "full", Staleness{Status: "current"}}
	})}
}

// Impact is the answer of impact.
type Impact struct {
	*graph.Impact
	RiskScale riskScale `json:"riskScale"`
	Subject
}

type riskScale struct {
	Comparable bool     `json:"comparableAcrossKinds"`
	Unused     []string `json:"unusedAxes"`
}

// Impacted describes an impact.
func Impacted(impact *graph.Impact) *Impact {
	return &Impact{Impact: impact, RiskScale: riskScale{true, []string{}}}
}

// Context is the answer of context.
type Context struct {
	Status string `json:"status"`
	*graph.Context
	Subject
}

// Found is the answer of query.
type Found struct {
	*graph.Found
	Timing struct {
		Milliseconds int64 `json:"wall"`
	} `json:"timing"`
	Subject
}

// Changes is the answer of detect_changes.
type Changes struct {
	*graph.Changes
	Subject
}

// Table is the answer of cypher.
type Table struct {
	*graph.Table
	Subject
}

// Cut shortens a table whose first row alone is too long.
func (t *Table) Cut(room int) {
	if len(t.Markdown) > room {
		t.Markdown, t.Rows, t.Truncated = strings.ToValidUTF8(t.Markdown[:room], "")+"…", nil, true
		t.Next = "The row is cut. Return less, or give limit to have whole rows."
	}
}

// A Failure is the answer to a question that has none, or several.
type Failure struct {
	Error string `json:"error,omitempty"`
	*Ambiguous
	*NoImpact
	Subject
}

// Ambiguous holds the symbols that a name fits.
type Ambiguous struct {
	Status     string            `json:"status"`
	Message    string            `json:"message"`
	Total      int               `json:"totalCandidates"`
	Truncated  bool              `json:"candidatesTruncated,omitempty"`
	Candidates []graph.Candidate `json:"candidates"`
}

// NoImpact is what impact says where it has no single target.
type NoImpact struct {
	Target struct {
		Name string `json:"name"`
	} `json:"target"`
	Direction        graph.Direction `json:"direction"`
	ImpactedCount    *int            `json:"impactedCount"`
	Risk             graph.Risk      `json:"risk"`
	MaxImpactedCount *int            `json:"maxImpactedCount,omitempty"`
	MaxRisk          graph.Risk      `json:"maxRisk,omitempty"`
	KnownMaxRisk     graph.Risk      `json:"knownMaxRisk,omitempty"`
}

// FailureOf describes an error.
func FailureOf(err error) *Failure {
	var a *graph.Ambiguity
	if errors.As(err, &a) {
		return &Failure{Ambiguous: &Ambiguous{"ambiguous", a.Error(), a.Total, a.Total > len(a.Candidates), a.Candidates}}
	}
	return &Failure{Error: AsRefusal(err).Reason}
}

// ImpactFailure is FailureOf with the fields of impact, and the worst of any candidates.
func ImpactFailure(err error, target string, direction graph.Direction) *Failure {
	f := FailureOf(err)
	f.NoImpact = &NoImpact{Direction: direction, Risk: graph.RiskUnknown}
	if f.Target.Name = target; f.Ambiguous == nil {
		return f
	}
	order := []graph.Risk{graph.RiskUnknown, graph.RiskLow, graph.RiskMedium, graph.RiskHigh, graph.RiskCritical}
	isUnsure := f.Truncated
	f.MaxImpactedCount, f.KnownMaxRisk = new(0), graph.RiskUnknown
	for _, c := range f.Candidates {
		*f.MaxImpactedCount, isUnsure = max(*f.MaxImpactedCount, *c.ImpactedCount), isUnsure || c.Risk == graph.RiskUnknown
		f.KnownMaxRisk = order[max(slices.Index(order, f.KnownMaxRisk), slices.Index(order, c.Risk))]
	}
	if f.MaxRisk = f.KnownMaxRisk; isUnsure && f.MaxRisk != graph.RiskCritical {
		f.MaxRisk = graph.RiskUnknown
	}
	return f
}
