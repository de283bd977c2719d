package jvm

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// What the platform's common frameworks do with names.
var (
	// KeyAnnotations give a member its outside name, and HidingMarks none at all.
	KeyAnnotations = strings.Fields("JsonProperty SerializedName SerialName JsonbProperty Json XmlElement XmlAttribute XmlEnumValue Column ColumnInfo JoinColumn BsonProperty")
	HidingMarks    = strings.Fields("JsonIgnore JsonbTransient XmlTransient Transient")
	// MappedByName matches the annotations of frameworks that map a class's properties by their names.
	MappedByName = regexp.MustCompile(`^(Json|Xml|Bson|Jackson)|^(Entity|Embeddable|MappedSuperclass|Document|ConfigurationProperties|Expose|Serializable|SerializedName|Column|Id)$`)
	// NamedAfterIt are the annotations that take their declaration's name unless they are given one.
	NamedAfterIt = strings.Fields("PathVariable RequestParam RequestHeader RequestPart CookieValue MatrixVariable Bean FXML MethodSource FieldSource DataProvider Resource Parameter")
	// Endpoints mark the methods whose parameters and results travel as JSON or XML.
	Endpoints = strings.Fields("RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping GET POST PUT PATCH DELETE")
	// Serialisers are the methods that map the properties of what they are given.
	Serialisers = strings.Fields("fromJson toJson toJsonTree readValue writeValue writeValueAsString writeValueAsBytes convertValue valueToTree treeToValue getBeanInfo")
	// ProseAnnotations hold no names in their strings, or fix a name that stays as it is.
	ProseAnnotations = append(strings.Fields("SuppressWarnings Deprecated DisplayName Disabled Ignore Generated Tag ValueSource CsvSource Table"), KeyAnnotations...)
	// ReflectiveCall matches the methods and constructors that commonly take a member's name.
	ReflectiveCall = regexp.MustCompile(`(?i)method|field|propert|getter|setter|invoke|updater|reflect|internalstate|^find(Virtual|Static|Special|\w*VarHandle)|^extracting$`)
	// ReflectiveFile matches source that looks members up by name.
	ReflectiveFile = regexp.MustCompile(`\b(get(Declared)?(Method|Field)s?|find(Virtual|Static|Getter|Setter|VarHandle)|newUpdater|getPropertyDescriptors)\s*\(`)
	// TestClass matches the names by which build tools find tests.
	TestClass = regexp.MustCompile(`^Test|(Test|Tests|TestCase|IT)$`)
)

var derivedQuery = regexp.MustCompile(`^(?:find|read|get|query|search|stream|count|exists|delete|remove)\w*?By(\w+)`)

// QueriesBy reports whether Spring Data reads a property from the name of a repository's method, as in findByTitle.
func QueriesBy(method, property string) bool {
	parts := derivedQuery.FindStringSubmatch(method)
	if parts == nil {
		return false
	}
	rests := strings.Split(parts[1], strings.TrimPrefix(Accessors(property)[0], "get"))[1:]
	return slices.ContainsFunc(rests, func(rest string) bool { return rest == "" || !unicode.IsLower(rune(rest[0])) })
}
