package kube

import (
	"go/types"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Markers are what the comments on a custom resource's type or field put into its schema.
type Markers struct {
	Enum    []string
	Pattern string
	// Checked says that a format or a rule, which ctrlvet does not read, restricts the value.
	Checked bool
	// Closed says that the constants of the type are all its values.
	Closed   bool
	Presence Presence
}

// Presence says whether an object can lack a field.
type Presence int

// The kinds of presence. Without a marker, the field's tag decides.
const (
	Optional Presence = iota + 1
	Required
	Defaulted
)

// Read adds the marker in a comment to m, and reports whether there is one.
func (m *Markers) Read(comment string) bool {
	marker, ok := strings.CutPrefix(strings.TrimLeft(comment, "/ \t"), "+")
	if !ok {
		return false
	}
	marker = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(marker, "k8s:"), "kubebuilder:"), "validation:")
	name, value, _ := strings.Cut(marker, "=")
	switch value = strings.TrimSpace(value); strings.TrimRight(name, ": ") {
	case "Enum":
		for each := range strings.FieldsFuncSeq(strings.Trim(value, "{}"), func(r rune) bool { return r == ';' || r == ',' }) {
			m.Enum = append(m.Enum, unquoted(strings.TrimSpace(each)))
		}
	case "Pattern":
		m.Pattern = unquoted(value)
	case "Format":
		m.Checked = true
	case "XValidation:rule", "XValidation:message":
		m.Checked = m.Checked || parsesInRule.MatchString(value)
	case "enum":
		m.Closed = true
	case "optional", "Optional":
		m.Presence = max(m.Presence, Optional)
	case "required", "Required":
		m.Presence = max(m.Presence, Required)
	case "default":
		m.Presence = Defaulted
	default:
		return false
	}
	return true
}

// parsesInRule matches the functions by which a validation rule tests the form of text.
var parsesInRule = regexp.MustCompile(`\b(is[A-Z]\w+|quantity|duration|matches|cidr|ip|url|int)\(`)

func unquoted(text string) string {
	if plain, err := strconv.Unquote(text); err == nil {
		return plain
	}
	return text
}

// Restricts reports whether the API server admits only some text.
func (m Markers) Restricts() bool { return m.Enum != nil || m.Pattern != "" || m.Checked }

// MayBeLeftOut reports whether a field of the struct owner, with these markers, may be missing from a stored object.
func (m Markers) MayBeLeftOut(owner types.Type, field *types.Var) bool {
	return m.Presence == Optional || m.Presence == 0 && strings.Contains(jsonTag(owner, field), ",omit")
}

func jsonTag(owner types.Type, field *types.Var) string {
	fields, ok := owner.Underlying().(*types.Struct)
	if !ok {
		return ""
	}
	if i := slices.Index(slices.Collect(fields.Fields()), field); i >= 0 {
		return reflect.StructTag(fields.Tag(i)).Get("json")
	}
	return ""
}

var quantity = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[\d.]+)?$`)

// IsQuantity reports whether text has the form that the schema of a resource.Quantity asks for.
func IsQuantity(text string) bool { return quantity.MatchString(text) }
