// This folder is the plugin bundle for coding agents. Its tests hold it to the contract.
package plugin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tenon-refactor/tenon/contract"
	"github.com/tenon-refactor/tenon/mcpserver/internal/answer"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode[T any](text []byte) (value T) {
	must(0, json.Unmarshal(text, &value))
	return value
}

func read(name string) []byte { return must(os.ReadFile(name)) }

func TestEachToolHasACardThatFitsIt(t *testing.T) {
	const cards = "skills/tenon/references/tools/"
	routing := string(read("skills/tenon/references/tool-routing.md"))
	for _, tool := range contract.Tools() {
		card, schema := string(read(cards+tool.Name+".md")), decode[*jsonschema.Schema](tool.InputSchema)
		for name := range schema.Properties {
			if !strings.Contains(card, "`"+name+"`") {
				t.Errorf("the card of %s lacks %s", tool.Name, name)
			}
		}
		schema.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		example := regexp.MustCompile("```json\n(.*)").FindStringSubmatch(card)[1]
		if err := must(schema.Resolve(nil)).Validate(decode[any]([]byte(example))); err != nil {
			t.Errorf("the example of %s: %v", tool.Name, err)
		}
		if !strings.Contains(routing, "(tools/"+tool.Name+".md)") {
			t.Errorf("nothing routes to %s", tool.Name)
		}
	}
	if count := len(must(os.ReadDir(cards))); count != len(contract.Tools()) {
		t.Errorf("there are %d cards", count)
	}
}

func TestManifestsAgreeAndLeadToFiles(t *testing.T) {
	for client, marketplace := range map[string]string{"claude": ".claude-plugin", "cursor": ".cursor-plugin", "codex": ".agents/plugins", "grok": ".grok-plugin"} {
		manifest := decode[struct{ Name, Version, License, Logo, Skills, MCPServers string }](read("." + client + "-plugin/plugin.json"))
		if manifest.Name != "tenon" || manifest.Version != answer.Release || manifest.License != "MIT" {
			t.Errorf("%s: %+v", client, manifest)
		}
		for _, path := range []string{manifest.Logo, manifest.Skills, manifest.MCPServers} {
			must(os.Stat(filepath.Clean(path)))
		}
		offer := decode[struct {
			Plugins []struct {
				Name   string
				Source json.RawMessage
			}
		}](read("../../" + marketplace + "/marketplace.json")).Plugins[0]
		if offer.Name != manifest.Name || !regexp.MustCompile(`"(\./)?mcpserver/plugin"`).Match(offer.Source) {
			t.Errorf("%s offers %s from %s", marketplace, offer.Name, offer.Source)
		}
	}
}

func TestTheServerHasTheProfilesOfTheContract(t *testing.T) {
	for _, name := range []string{".mcp.json", "mcp.json"} {
		server := decode[struct {
			MCPServers map[string]struct{ Args []string }
		}](read(name)).MCPServers["tenon"]
		profiles := strings.Split(strings.TrimPrefix(server.Args[2], "--profile="), ",")
		for _, tool := range contract.Tools() {
			if served := slices.ContainsFunc(tool.Profiles, func(p string) bool { return slices.Contains(profiles, p) }); served == tool.Runs {
				t.Errorf("%s: it is %t that %s is served", name, served, tool.Name)
			}
		}
	}
}
