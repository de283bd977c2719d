package provider_test

import (
	"fmt"

	"github.com/tenon-refactor/tenon/provider"
)

// A provider must account for each of these places, whatever its language makes of them.
func ExampleFile_Find() {
	file := provider.NewFile("a.js", []byte("size = sizes[0]\n$size = 1 // size"))
	for _, hit := range file.Find("size") {
		fmt.Println(file.Position(hit.Start))
	}
	// Output:
	// 1 1
	// 2 2
	// 2 14
}
