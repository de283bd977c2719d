package contract_test

import (
	"fmt"

	"github.com/tenon-refactor/tenon/contract"
)

func ExampleTools() {
	for _, tool := range contract.Tools() {
		if tool.Writes {
			fmt.Println(tool.Name, tool.Profiles)
		}
	}
	// Output:
	// rename_symbol [refactor rename]
	// rename_related_symbols [refactor]
	// apply_edit_plan [refactor]
	// rollback_last_apply [refactor rename]
	// rename [graph]
}
