package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestTheREADMEShowsWhatItPrints(t *testing.T) {
	out, err := exec.Command("go", "run", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, shown, _ := strings.Cut(string(readme), "```diff\n")
	shown, _, _ = strings.Cut(shown, "```")
	for _, want := range append(strings.Split(shown, "\n"), "4 edits, 0 uncertain", "restored [main.py shop/__init__.py shop/prices.py]") {
		if shown == "" || !strings.Contains(string(out), want) {
			t.Errorf("want %q in:\n%s", want, out)
		}
	}
}
