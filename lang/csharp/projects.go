package csharp

import (
	"bytes"
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// A project is a folder with a .csproj, and so the files under it.
type project struct {
	dir string
	// references are the folders of the projects that it names.
	references []string
	// isOpen is true where it may see files or assemblies in ways that are not followed.
	isOpen bool
	usings []element
}

// An element is one tag of a project file.
type element struct {
	name, text string
	attributes map[string]string
	// path is its file, and span its opening tag.
	path string
	span provider.Span
}

func elementsOf(file *provider.File) (elements []element) {
	decoder := xml.NewDecoder(bytes.NewReader(file.Bytes()))
	decoder.Strict = false
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	for {
		start := int(decoder.InputOffset())
		token, err := decoder.RawToken()
		if err != nil {
			return elements
		}
		switch token := token.(type) {
		case xml.StartElement:
			e := element{name: token.Name.Local, attributes: map[string]string{}, path: file.Path(), span: provider.Span{Start: start, End: int(decoder.InputOffset())}}
			for _, a := range token.Attr {
				e.attributes[a.Name.Local] = a.Value
			}
			elements = append(elements, e)
		case xml.CharData:
			if len(elements) > 0 {
				elements[len(elements)-1].text += strings.TrimSpace(string(token))
			}
		}
	}
}

func isProjectFile(name string) bool { return path.Ext(name) == ".csproj" }

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func (q query) allProjects() []*project {
	return q.projects.Get(q.Task, struct{}{}, nil, func() (projects []*project) {
		for _, name := range q.Files(isProjectFile) {
			i := slices.IndexFunc(projects, func(p *project) bool { return p.dir == path.Dir(name) })
			if i < 0 {
				i, projects = len(projects), append(projects, &project{dir: path.Dir(name)})
			}
			projects[i].read(q.settingsOf(name))
		}
		return projects
	})
}

// settingsOf returns the elements of a project file, after those that the folders above it share.
func (q query) settingsOf(name string) (elements []element) {
	names := []string{name}
	for dir := path.Dir(name); ; dir = path.Dir(dir) {
		if names = append(names, path.Join(dir, "Directory.Build.targets"), path.Join(dir, "Directory.Build.props")); dir == "." {
			break
		}
	}
	for _, name := range slices.Backward(names) {
		if file, err := q.Read(name); err == nil {
			elements = append(elements, elementsOf(file)...)
		}
	}
	return elements
}

var implicitUsings = map[string]string{
	"": "System System.Collections.Generic System.IO System.Linq System.Net.Http System.Threading System.Threading.Tasks",
	"Web": "System.Net.Http.Json Microsoft.AspNetCore.Builder Microsoft.AspNetCore.Hosting Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing " +
		"Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection Microsoft.Extensions.Hosting Microsoft.Extensions.Logging",
	"Worker": "Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection Microsoft.Extensions.Hosting Microsoft.Extensions.Logging",
}

func (p *project) read(elements []element) {
	isImplicit, sdk, removed := false, "", []string{}
	for _, e := range elements {
		include := slashed(e.attributes["Include"])
		switch e.name {
		case "Project":
			_, sdk = splitLast(e.attributes["Sdk"])
		case "ImplicitUsings":
			isImplicit = strings.EqualFold(e.text, "enable") || strings.EqualFold(e.text, "true")
		case "Using":
			if removed = append(removed, e.attributes["Remove"]); include != "" {
				p.usings = append(p.usings, e)
			}
		case "ProjectReference":
			dir := path.Dir(path.Join(p.dir, include))
			p.references, p.isOpen = append(p.references, dir), p.isOpen || strings.ContainsAny(include, "$*;")
		case "Compile":
			p.isOpen = p.isOpen || strings.Contains(include, "..") || strings.Contains(include, "$")
		case "Import", "HintPath":
			p.isOpen = true
		}
	}
	p.isOpen = p.isOpen || len(elements) == 0
	if isImplicit {
		for namespace := range strings.FieldsSeq(implicitUsings[""] + " " + implicitUsings[sdk]) {
			if !slices.Contains(removed, namespace) {
				p.usings = append(p.usings, element{attributes: map[string]string{"Include": namespace}})
			}
		}
	}
}

// projectOf returns the nearest project above a file, or nil.
func (q query) projectOf(name string) *project {
	dir := path.Dir(name)
	return q.homes.Get(q.Task, dir, nil, func() *project {
		for _, p := range q.allProjects() {
			if p.dir == dir {
				return p
			}
		}
		if dir == "." || dir == "/" {
			return nil
		}
		return q.projectOf(dir)
	})
}

// How near one project is to another.
const (
	sameProject = iota
	referenced
	perhapsVisible
	invisible
)

func (q query) distance(from, to *project) int {
	if from == to {
		return sameProject
	}
	if from == nil || to == nil {
		return perhapsVisible
	}
	distance, reached := invisible, []*project{from}
	for i := 0; i < len(reached); i++ {
		if reached[i] == to {
			return referenced
		}
		known := 0
		for _, p := range q.allProjects() {
			if slices.Contains(reached[i].references, p.dir) {
				if known++; !slices.Contains(reached, p) {
					reached = append(reached, p)
				}
			}
		}
		if reached[i].isOpen || known < len(reached[i].references) {
			distance = perhapsVisible
		}
	}
	return distance
}
