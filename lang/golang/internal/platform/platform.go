// Package platform reads build constraints, and finds a build that meets them.
package platform

import (
	"bytes"
	"go/build"
	"go/build/constraint"
	"runtime"
	"slices"
	"strings"
)

// maxFreeTags bounds the search, which tries every subset of a constraint's tags.
const maxFreeTags = 8

var (
	unixes  = strings.Fields("aix android darwin dragonfly freebsd hurd illumos ios linux netbsd openbsd solaris")
	systems = append(strings.Fields("js nacl plan9 wasip1 windows zos"), unixes...)
	arches  = strings.Fields("386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le " +
		"mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm")
	parents = map[string]string{"android": "linux", "ios": "darwin", "illumos": "solaris"}
)

// A Build is one way to compile a package.
type Build struct {
	OS, Arch string
	// flipped lists, between spaces, the tags that differ from their defaults.
	flipped string
}

// Host is the build of this machine, with no tags.
func Host() Build { return Build{OS: runtime.GOOS, Arch: runtime.GOARCH} }

// Untagged returns b with the default tags.
func (b Build) Untagged() Build { return Build{OS: b.OS, Arch: b.Arch} }

// Allows reports whether b meets a constraint, which may be nil.
func (b Build) Allows(rule constraint.Expr) bool { return rule == nil || rule.Eval(b.has) }

func (b Build) has(tag string) bool {
	switch tag {
	case b.OS, b.Arch, parents[b.OS]:
		return true
	case "unix":
		return slices.Contains(unixes, b.OS)
	}
	byDefault := tag == "gc" || tag == "cgo" || slices.Contains(build.Default.ReleaseTags, tag) || slices.Contains(build.Default.ToolTags, tag)
	return byDefault != strings.Contains(b.flipped, " "+tag+" ")
}

// For returns a build that meets a constraint, as like the host's as it can be.
func For(rule constraint.Expr) (Build, bool) {
	host := Host()
	if host.Allows(rule) {
		return host, true
	}
	oses, cpus, free := []string{host.OS}, []string{host.Arch}, []string(nil)
	for _, tag := range Tags(rule) {
		switch {
		case slices.Contains(systems, tag):
			oses = append(oses, tag)
		case slices.Contains(arches, tag):
			cpus = append(cpus, tag)
		case tag != "unix" && len(free) < maxFreeTags:
			free = append(free, tag)
		}
	}
	oses, cpus = append(oses, "linux", "windows", "darwin", "plan9", "aix"), append(cpus, "amd64", "arm64", "riscv64")
	for subset := range 1 << len(free) {
		flipped := ""
		for i, tag := range free {
			if subset>>i&1 == 1 {
				flipped += " " + tag + " "
			}
		}
		for _, os := range oses {
			for _, cpu := range cpus {
				if b := (Build{os, cpu, flipped}); b.Allows(rule) {
					return b, true
				}
			}
		}
	}
	return host, false
}

// Tags returns the sorted tags that a constraint mentions.
func Tags(rule constraint.Expr) (tags []string) {
	if rule != nil {
		rule.Eval(func(tag string) bool { // Eval visits every tag
			tags = append(tags, tag)
			return false
		})
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

// Equivalent reports whether two constraints, which may be nil, are sure to allow the same builds.
func Equivalent(x, y constraint.Expr) bool {
	tags := Tags(And(x, y))
	if len(tags) > 2*maxFreeTags {
		return x != nil && y != nil && x.String() == y.String()
	}
	for subset := range 1 << len(tags) {
		has := func(tag string) bool { return subset>>slices.Index(tags, tag)&1 == 1 }
		if (x == nil || x.Eval(has)) != (y == nil || y.Eval(has)) {
			return false
		}
	}
	return true
}

// And joins constraints, either of which may be nil.
func And(x, y constraint.Expr) constraint.Expr {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return &constraint.AndExpr{X: x, Y: y}
}

// OfName returns the constraint that a name such as poll_linux_arm64.go implies.
func OfName(base string) (rule constraint.Expr) {
	stem, _, _ := strings.Cut(base, ".")
	parts := strings.Split(strings.TrimSuffix(stem, "_test"), "_")[1:]
	for _, known := range [][]string{arches, systems} {
		if last := len(parts) - 1; last >= 0 && slices.Contains(known, parts[last]) {
			rule, parts = And(rule, &constraint.TagExpr{Tag: parts[last]}), parts[:last]
		}
	}
	return rule
}

// OfText returns the constraint that a file states before its package clause.
func OfText(content []byte) (rule constraint.Expr) {
	for line := range bytes.Lines(bytes.TrimPrefix(content, []byte("\uFEFF"))) {
		if bytes.HasPrefix(line, []byte("package ")) {
			break
		}
		if !bytes.Contains(line, []byte("build")) {
			continue
		}
		text := string(bytes.TrimSpace(line))
		if parsed, err := constraint.Parse(text); err == nil && constraint.IsGoBuild(text) {
			return parsed
		} else if err == nil {
			rule = And(rule, parsed)
		}
	}
	return rule
}
