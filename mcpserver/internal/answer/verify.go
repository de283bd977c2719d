package answer

import (
	"strings"

	"github.com/tenon-refactor/tenon/refactor/verify"
)

// A Verification is the answer of verify_change, which has a verdict and no status.
type Verification struct {
	*verify.Report
	EngineVersion string  `json:"engineVersion"`
	Repository    string  `json:"repository"`
	Omitted       Omitted `json:"omitted,omitzero"`
}

// Shorten bounds the report for a model's eyes. Its reason may hold the end of the tests' output.
func (v *Verification) Shorten() {
	for _, gate := range []*verify.Gate{&v.Gates.Syntax, &v.Gates.Imports, &v.Gates.Tests} {
		if len(gate.BlockingReason) > asideRoom && strings.Contains(v.Reason, gate.BlockingReason) {
			gate.BlockingReason = "see reason"
		}
		gate.FlakySuspects = fit(gate.FlakySuspects, asideRoom/2, &v.Omitted.Rows)
	}
	for _, paths := range []*[]string{&v.ChangedFiles, &v.TestFilesChanged, &v.Coverage.RemovalOnlyFiles, &v.Coverage.InertOnlyFiles} {
		*paths = fit(*paths, asideRoom, &v.Omitted.Files)
	}
	for _, names := range []*[]string{&v.FailingTests, &v.AlreadyFailing, &v.FlakyTests, &v.TestScope.Signals} {
		*names = fit(*names, asideRoom, &v.Omitted.Rows)
	}
	v.Coverage.PartialBranches = fit(v.Coverage.PartialBranches, asideRoom, &v.Omitted.Rows)
	v.TestWeakening = fit(v.TestWeakening, listRoom/2, &v.Omitted.Rows)
	fitTruncated(&v.Coverage.Uncovered, &v.Coverage.UncoveredTruncated, &v.Omitted)
	fitTruncated(&v.MissingTests, &v.MissingTestsTruncated, &v.Omitted)
	v.Omitted.hint()
}

// fitTruncated shortens a list that has a count of its own.
func fitTruncated[T any](items *[]T, count **verify.Truncation, omitted *Omitted) {
	total := len(*items)
	if *count != nil {
		total = (*count).Total
	}
	if *items = fit(*items, listRoom/2, &omitted.Rows); len(*items) < total {
		*count = &verify.Truncation{Shown: len(*items), Total: total}
	}
}
