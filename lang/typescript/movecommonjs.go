package typescript

import (
	"slices"
	"strings"

	"github.com/tenon-refactor/tenon/provider"
)

// takeMember takes the statement exports.a = …, and reports whether d is declared by one.
func (m *symbolMove) takeMember(d *decl) bool {
	unit := unitOf(d)
	if !has(d, assigned) || !isExportsObject(assignedObject(d)) || unit.Parent() != m.from || unit.Child(0).Field("right").Is("assignment_expression") {
		return false
	}
	if wholes := exportsOf(m.to).wholes; wholes != nil {
		m.object(provider.Blocked, wholes, "%s replaces its exports, so it would lose %s", m.to.Path(), d.Name)
	}
	m.members, m.units = append(m.members, d), append(m.units, unit)
	return true
}

func (m *symbolMove) movesMember(name string) bool {
	return slices.ContainsFunc(m.members, func(d *decl) bool { return d.Name == name })
}

// spelling returns how the target names something that has moved into it.
func (m *symbolMove) spelling(local string) string {
	if m.movesMember(local) {
		return "exports." + local
	}
	return local
}

// ownExportAt returns exports.a or module.exports.a, given its first name.
func ownExportAt(n node) node {
	if n.Text() == "module" {
		n = n.Parent()
	}
	if object, key := accessed(n.Parent()); object == n && isName(key) && isExportsObject(n) {
		return n.Parent()
	}
	return node{}
}

// retargetMembers imports each exports.a that the move parts from its declaration.
func (m *symbolMove) retargetMembers() {
	for word := range occurrences(m.from, "exports") {
		access := ownExportAt(accessAt(word))
		name := access.Field("property").Text()
		if !access.Exists() || m.moves(access) == m.movesMember(name) {
			continue
		}
		user, owner := m.from, m.to
		if m.moves(access) {
			user, owner = m.to, m.from
		}
		specifier, ok := m.specifierFor(m.after, user, owner.Path(), nil, owner)
		if !ok || isAssigned(access) || !isFree(m.from, name) || !isFree(user, name) {
			m.object(provider.Conflicting, []node{access}, "%s would be in another file, and cannot be imported here under its name", access.Text())
		}
		m.splice(provider.Replace(access.Location(), name))
		m.edit(user).add(wish{imported: imported{specifier: specifier, name: name, local: name}})
	}
	for _, d := range m.members {
		if specifier, _ := m.specifierFor(m.after, m.from, m.to.Path(), nil, m.to); m.relayed[d.Name] {
			s := m.edit(m.from).style
			text := assignedObject(d).Text() + "." + d.Name + " = require(" + s.quote + specifier + s.quote + ")." + d.Name + s.semicolon + "\n"
			m.splice(sourceOf(m.from).Append(0, provider.Part{Text: text}))
		}
	}
}

func (m *symbolMove) writeCommonJSExports(root node, names []string) {
	if names == nil {
		return
	}
	s, table := m.edit(root).style, exportsOf(root)
	var lines []string
	for _, name := range names {
		lines = append(lines, "exports."+name+" = "+name)
		if table.wholes != nil || strings.Contains(root.Text(), "module.exports.") {
			lines[len(lines)-1] = "module." + lines[len(lines)-1]
		}
	}
	switch {
	case len(table.wholes) == 1 && table.wholes[0].Is("object"):
		m.edit(root).exported = append(m.edit(root).exported, names...)
		return
	case table.wholes == nil && len(table.byName) == 0 && (root != m.to || m.members == nil):
		lines = []string{"module.exports = " + s.braces(names...)}
	}
	if root == m.to && table.wholes == nil {
		m.trailer = append(m.trailer, lines...)
	} else {
		m.splice(sourceOf(root).Append(0, provider.Part{Text: strings.Join(lines, s.semicolon+"\n") + s.semicolon + "\n"}))
	}
}
