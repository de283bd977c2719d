package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	installCommand = "go install ./mcpserver/cmd/tenon"
	renameLine     = ` rename 'shop/prices.py#total' subtotal --write`
)

func inCheckout() string { return "CHECKOUT=" + must(filepath.Abs(checkout)) }

func TestGoInstall(t *testing.T) {
	p := shop(t)
	p.shell(`(cd "$CHECKOUT" && `+installCommand+`) && "$GOBIN/tenon"`+renameLine, inCheckout(), "GOBIN="+t.TempDir())
	p.expectRenamed(true)
}

func TestTheReleaseArchiveAndItsNpmPackage(t *testing.T) {
	need(t, "npm")
	p, out := shop(t), t.TempDir()
	// Without -trimpath, the build cache serves.
	built := strings.Fields(p.shell(`"$CHECKOUT/.ci/release" "$OUT"`, inCheckout(), "OUT="+out, "GOFLAGS="))
	p.shell(`tar -xzf "$ARCHIVE" -C "$OUT" --strip-components=1 && "$OUT/tenon"`+renameLine, "OUT="+out, "ARCHIVE="+built[0])
	p.expectRenamed(true)

	p = shop(t)
	server := `{"command": "npx", "args": ["--yes", "--offline", "--cache", "` + t.TempDir() + `", "file:` + built[1] + `", "mcp"], "env": {"TENON_ALLOW_SOURCE_EDITS": "1"}}`
	wantIn(t, p.converse(server), "APPLIED")
}

// The README's program is built in a module of its own, which gets the library from a git URL on this machine.
func TestAModuleThatRequiresTheLibrary(t *testing.T) {
	need(t, "git")
	const module = "github.com/tenon-refactor/tenon"
	origin, user := newProject(t, nil), newProject(t, tree{"main.go": snippets("README.md", "go")[0], "go.mod": "module example.test/user\n\nrequire " + module + " v0.1.0\n"})
	origin.shell(`cp -R "$CHECKOUT"/go.* "$CHECKOUT"/lang "$CHECKOUT"/provider "$CHECKOUT"/refactor "$CHECKOUT"/txn . && git init -q && git add . &&
		git -c user.name=Test -c user.email=test@example.test commit -qm first && git tag v0.1.0`, inCheckout())
	settings := strings.Fields(string(must(exec.Command("go", "env", "GOMODCACHE", "GOPROXY").Output())))
	proxies := "file://" + filepath.Join(settings[0], "cache/download") + "," + settings[1]
	user.shell("go build -o user .", "GOFLAGS=-mod=mod -modcacherw", "GOMODCACHE="+t.TempDir(), "GOPROXY="+proxies, "GONOPROXY="+module, "GOSUMDB=off",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+origin.root+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)

	p := shop(t)
	wantIn(t, p.shell(filepath.Join(user.root, "user")), "+def subtotal")
	p.expectRenamed(true)
	linked := string(must(os.ReadFile(filepath.Join(user.root, "user"))))
	for _, needless := range []string{"modelcontextprotocol", "tree_sitter_typescript", "tree_sitter_rust", "tree_sitter_java", "tree_sitter_c", "tree_sitter_kotlin", "tenon/lang/golang"} {
		if strings.Contains(linked, needless) {
			t.Errorf("a program for Python links %s", needless)
		}
	}
}
