package verify

import (
	"fmt"
	"strings"
)

// A Verdict is what is known of a change.
type Verdict string

// The verdicts.
const (
	// Safe: the whole suite passes, and ran all that changed.
	Safe Verdict = "SAFE"
	// Unsafe: the change breaks syntax, a name, or a test.
	Unsafe Verdict = "UNSAFE"
	// Unproven: nothing shows it to be either.
	Unproven Verdict = "UNPROVEN"
)

// A Report is a verdict and its grounds. Its JSON is that of the tool verify_change.
type Report struct {
	Verdict       Verdict `json:"verdict"`
	Reason        string  `json:"reason"`
	ReportVersion int     `json:"reportVersion"`
	Gates         struct {
		Syntax  Gate `json:"syntax"`
		Imports Gate `json:"imports"`
		Tests   Gate `json:"tests"`
	} `json:"gates"`
	ChangedFiles     []string `json:"changedFiles"`
	TestFilesChanged []string `json:"testFilesChanged"`
	Coverage         Coverage `json:"coverage"`
	TestScope        Scope    `json:"testScope"`
	// TrustMode is "trusted" or "untrusted".
	TrustMode string `json:"trustMode"`

	// FailingTests fail only with the change, and AlreadyFailing without it too.
	FailingTests   []string `json:"failingTests,omitempty"`
	AlreadyFailing []string `json:"alreadyFailing,omitempty"`
	FlakyTests     []string `json:"flakyTests,omitempty"`

	MissingTests          []MissingTest `json:"missingTests,omitempty"`
	MissingTestsTruncated *Truncation   `json:"missingTestsTruncated,omitempty"`
	TestWeakening         []Weakening   `json:"testWeakening,omitempty"`
	// SuiteRuns counts how often a suite was run.
	SuiteRuns int `json:"suiteRuns"`
}

// A Gate is one check that a change must pass.
type Gate struct {
	Passed         bool     `json:"passed"`
	DurationMS     int64    `json:"durationMs"`
	BlockingReason string   `json:"blockingReason,omitempty"`
	FlakySuspects  []string `json:"flakySuspects,omitempty"`
}

// Coverage is what the tests ran of the change.
type Coverage struct {
	// Tool names what measured it, or is "none".
	Tool                string  `json:"tool"`
	ChangedLinesCovered Covered `json:"changedLinesCovered"`
	UnknownReason       string  `json:"unknownReason,omitempty"`
	// Uncovered statements did not run, and PartialBranches went only one way.
	Uncovered          []Line      `json:"uncovered"`
	UncoveredTruncated *Truncation `json:"uncoveredTruncated,omitempty"`
	PartialBranches    []Line      `json:"partialBranches,omitempty"`
	FilesWithUncovered int         `json:"filesWithUncovered"`
	ChangedStatements  struct {
		Total   int `json:"total"`
		Covered int `json:"covered"`
	} `json:"changedStatements"`
	RemovalOnlyFiles []string `json:"removalOnlyFiles,omitempty"`
	InertOnlyFiles   []string `json:"inertOnlyFiles"`
}

// Covered says whether all the changed code ran.
type Covered uint8

// The zero value is the cautious one.
const (
	CoverageUnknown Covered = iota
	NotCovered
	AllCovered
)

// MarshalJSON gives "unknown", false or true.
func (c Covered) MarshalJSON() ([]byte, error) {
	if c == NotCovered || c == AllCovered {
		return fmt.Append(nil, c == AllCovered), nil
	}
	return []byte(`"unknown"`), nil
}

// A Line is where a statement starts. That of a removed one is in the original file.
type Line struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Removed bool   `json:"removed,omitempty"`
}

// A Truncation says how much of a list is shown.
type Truncation struct {
	Shown int `json:"shown"`
	Total int `json:"total"`
}

// A Scope says whether the whole suite ran.
type Scope struct {
	// Scope is "full", "narrowed" or "unknown", and Source "detected" or "override".
	Scope   string   `json:"scope"`
	Source  string   `json:"source"`
	Signals []string `json:"signals"`
}

// A MissingTest names a place that needs one.
type MissingTest struct {
	File string `json:"file"`
	Hint string `json:"hint"`
}

// A Weakening is a change to a test that may make it check less.
type Weakening struct {
	File    string   `json:"file"`
	Reasons []string `json:"reasons"`
}

func newReport(files []*changedFile, request Request) *Report {
	r := &Report{ReportVersion: 1, ChangedFiles: []string{}, TestFilesChanged: []string{}, TrustMode: "trusted", TestScope: Scope{"unknown", "detected", []string{}}}
	r.Coverage = Coverage{Tool: "none", Uncovered: []Line{}, InertOnlyFiles: []string{}}
	skipped := Gate{BlockingReason: "skipped: an earlier gate failed"}
	r.Gates.Imports, r.Gates.Tests = skipped, skipped
	if request.Command != "" {
		r.TestScope.Source = "override"
	}
	if request.Untrusted {
		r.TrustMode = "untrusted"
	}
	for _, f := range files {
		if r.ChangedFiles = append(r.ChangedFiles, f.name()); f.isTest() {
			r.TestFilesChanged = append(r.TestFilesChanged, f.name())
		}
	}
	return r
}

func truncate[T any](items []T, most int) ([]T, *Truncation) {
	if len(items) <= most {
		return items, nil
	}
	return items[:most], &Truncation{most, len(items)}
}

func summarize(items []string, separator string) string {
	shown, cut := truncate(items, 5)
	if cut != nil {
		return fmt.Sprintf("%s%sand %d more", strings.Join(shown, separator), separator, cut.Total-cut.Shown)
	}
	return strings.Join(shown, separator)
}
