package answer

import "github.com/tenon-refactor/tenon/refactor/verify"

// A Verification is the answer of verify_change, which has a verdict and no status.
type Verification struct {
	*verify.Report
	EngineVersion string `json:"engineVersion"`
	Repository    string `json:"repository"`
}
