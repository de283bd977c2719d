package answer

import (
	"slices"
	"testing"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/refactor"
)

func TestEveryRefusalSaysWhatToDoNext(t *testing.T) {
	successes := []refactor.Status{
		contract.StatusPlanned, contract.StatusPreviewOK, contract.StatusApplied, contract.StatusRolledBack,
		contract.StatusEvaluated, contract.StatusOK, contract.StatusPreview, contract.StatusNoUnusedImports,
	}
	for _, tool := range contract.Tools() {
		for _, status := range tool.Statuses {
			if slices.Contains(tool.Profiles, "refactor") && !slices.Contains(successes, status) && Refused(tool.Name, "", &refactor.Refusal{Status: status}).Next == "" {
				t.Errorf("%s of %s has no next step", status, tool.Name)
			}
		}
	}
}
