package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func sample(t *testing.T) (dir string, read func(string) string) {
	if out, err := exec.Command("python3", "-c", "import coverage").CombinedOutput(); err != nil && os.Getenv("CI") == "" {
		t.Skipf("it needs Python with coverage.py: %v %s", err, out)
	}
	dir = t.TempDir()
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	if err := os.CopyFS(dir, os.DirFS("sample")); err != nil {
		t.Fatal(err)
	}
	return dir, func(name string) string {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		return string(text)
	}
}

func TestEveryStepIsVerifiedAndWritten(t *testing.T) {
	dir, read := sample(t)
	if err := run(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(read("tax.py"), "def with_tax(amount, rate):") || !strings.Contains(read("cart.py"), "with_tax(sum(prices), 20)") {
		t.Errorf("the result is\n%s\n%s", read("tax.py"), read("cart.py"))
	}
}

func TestAStepThatFailsTakesBackTheOthers(t *testing.T) {
	dir, read := sample(t)
	before := read("cart.py")
	if err := os.Mkdir(filepath.Join(dir, "tax.py"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := run(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "tax.py") || read("cart.py") != before {
		t.Errorf("got %v, and\n%s", err, read("cart.py"))
	}
}
