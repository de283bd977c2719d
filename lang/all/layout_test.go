package all

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// mayImport is the table of docs/architecture.md. The first row that matches a package is its own.
var mayImport = [][2]string{
	{`txn|provider`, ``},
	{`provider/lsp`, `provider`},
	{`lang/all`, `lang/\w+`},
	{`lang/(\w+)(/.*)?`, `provider|lang/internal/.*|lang/$1/.*`},
	{`refactor`, `provider|txn`},
	{`refactor/(\w+)(/.*)?`, `provider|refactor|refactor/$1/.*`},
	{`contract`, `refactor`},
	{`mcpserver/cmd/.*`, `.*`},
	{`mcpserver(/.*)?`, `contract|provider|refactor(/.*)?|mcpserver/.*`},
	{`examples/.*`, `[a-z/]+`},
}

func TestPackagesImportOnlyWhatTheyMay(t *testing.T) {
	const module = "github.com/tenon-refactor/tenon/"
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		names := strings.Fields(line)
		name, allowed := strings.TrimPrefix(names[0], module), ""
		for _, row := range mayImport {
			if pattern := regexp.MustCompile(`^(?:` + row[0] + `)$`); pattern.MatchString(name) {
				allowed = pattern.ReplaceAllString(name, row[1])
				break
			}
		}
		for _, imported := range names[1:] {
			if ours, ok := strings.CutPrefix(imported, module); ok && !regexp.MustCompile(`^(?:`+allowed+`)$`).MatchString(ours) {
				t.Errorf("%s imports %s", name, ours)
			}
		}
	}
}
