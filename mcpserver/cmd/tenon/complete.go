package main

import (
	"github.com/spf13/cobra"

	"github.com/tenon-refactor/tenon/contract"
)

// addCompletions tells shells the words that flags and tools can be.
func addCompletions(root *cobra.Command) {
	choices := map[string][]string{
		"profile": {"refactor", "rename", "graph", "verify"}, "output": {"json", "text"},
		"direction": {"upstream", "downstream"}, "scope": {"unstaged", "staged", "all", "compare"},
	}
	for _, cmd := range root.Commands() {
		for flag, words := range choices {
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)) // most have no such flag
		}
		if cmd.Name() == "tool" {
			cmd.ValidArgsFunction = completeTool
		}
	}
}

func completeTool(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	for _, tool := range contract.Tools() {
		names = append(names, tool.Name)
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
