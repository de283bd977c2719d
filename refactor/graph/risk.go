package graph

import "fmt"

// A Risk grades how far a change reaches.
type Risk string

// The risks. One is unknown where nothing is proven to use a symbol, or where the
// doubts could raise a low grade.
const (
	RiskUnknown  Risk = "UNKNOWN"
	RiskLow      Risk = "LOW"
	RiskMedium   Risk = "MEDIUM"
	RiskHigh     Risk = "HIGH"
	RiskCritical Risk = "CRITICAL"
)

func riskOf(s ImpactSummary, total int) Risk {
	switch {
	case s.Direct >= 30 || s.EntryPoints >= 5 || s.Modules >= 5 || total >= 200:
		return RiskCritical
	case s.Direct >= 15 || s.EntryPoints >= 3 || s.Modules >= 3 || total >= 100:
		return RiskHigh
	case s.Direct >= 5 || total >= 30:
		return RiskMedium
	}
	return RiskLow
}

func (i *Impact) rate() {
	grade := func(s ImpactSummary) Risk {
		proven, worst := riskOf(s, i.ImpactedCount), s
		worst.Direct += i.UncertainCount
		mayRise := (proven == RiskLow || proven == RiskMedium) && riskOf(worst, i.ImpactedCount+i.UncertainCount) != proven
		if mayRise || i.ImpactedCount == 0 && (i.Direction == Upstream || !i.Exact()) {
			return RiskUnknown
		}
		return proven
	}
	i.Risk, i.RiskSharedAxes = grade(i.Summary), grade(ImpactSummary{Direct: i.Summary.Direct})
	switch {
	case !i.Exact():
		i.RiskNote = "this is a lower bound: check the uncertain references before you rely on it"
	case i.Risk == RiskUnknown && i.TestsOmitted > 0:
		i.RiskNote = fmt.Sprintf("only tests use it (%d symbols); code outside the repository may too", i.TestsOmitted)
	case i.Risk == RiskUnknown:
		i.RiskNote = "nothing in the repository uses it by these edges; code outside the repository may"
	}
}

// A ChangeRisk grades a difference by the flows that it is in. The wire spells it in lower case, unlike a [Risk].
type ChangeRisk string

// The risks of a difference. It is unknown where a file could not be compared.
const (
	ChangeRiskUnknown  ChangeRisk = "unknown"
	ChangeRiskNone     ChangeRisk = "none"
	ChangeRiskLow      ChangeRisk = "low"
	ChangeRiskMedium   ChangeRisk = "medium"
	ChangeRiskHigh     ChangeRisk = "high"
	ChangeRiskCritical ChangeRisk = "critical"
)
