//go:build e2e

package e2e

import (
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/e2e/harness"
)

// TestOptionalFieldTable holds ctrlvet's table of the fields that are never absent against the server.
func TestOptionalFieldTable(t *testing.T) {
	c := harness.New(t)
	decode := func(text string) client.Object {
		decoded, _, err := scheme.Codecs.UniversalDeserializer().Decode([]byte(text), nil, nil)
		require.NoError(t, err, text)
		obj := decoded.(client.Object)
		obj.SetNamespace(c.Namespace)
		obj.SetName(c.Namespace)
		return obj
	}
	manifests, err := os.ReadFile("filled.yaml")
	require.NoError(t, err)
	filled := map[string]bool{}
	for text := range strings.SplitSeq(string(manifests), "---\n") {
		sent, stored := decode(text), decode(text)
		assert.NoError(t, c.Direct.Client.Create(t.Context(), stored, client.DryRunAll), text)
		noteAdded(filled, reflect.ValueOf(sent), reflect.ValueOf(stored))
		for _, key := range regexp.MustCompile(`"\w+":`).FindAllString(text, -1) {
			without := decode(strings.Replace(text, key, "dropped:", 1))
			noteAdded(filled, reflect.ValueOf(without), reflect.ValueOf(sent))
			err := c.Direct.Client.Create(t.Context(), without, client.DryRunAll)
			assert.True(t, apierrors.IsInvalid(err), "without %s: %v", key, err)
		}
	}

	table, err := os.ReadFile("../../analyzers/internal/kube/filled.txt")
	require.NoError(t, err)
	var listed []string
	for line := range strings.Lines(string(table)) {
		if words := strings.Fields(line); words[0] != "#" {
			for _, field := range words[1:] {
				listed = append(listed, words[0]+"."+field)
			}
		}
	}
	assert.ElementsMatch(t, slices.Collect(maps.Keys(filled)), listed)
}

// noteAdded notes the optional pointers, lists and maps that after has and before
// lacks. It leaves out the metadata, and what the values of new lists hold.
func noteAdded(fields map[string]bool, before, after reflect.Value) {
	switch t := after.Type(); t.Kind() {
	case reflect.Pointer:
		if before.IsNil() {
			before = reflect.New(t.Elem())
		}
		if !after.IsNil() {
			noteAdded(fields, before.Elem(), after.Elem())
		}
	case reflect.Slice:
		for i := range min(before.Len(), after.Len()) {
			noteAdded(fields, before.Index(i), after.Index(i))
		}
	case reflect.Struct:
		for i := 0; i < t.NumField() && strings.HasPrefix(t.PkgPath(), "k8s.io/api/"); i++ {
			field := t.Field(i)
			if kind := field.Type.Kind(); (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) &&
				strings.Contains(field.Tag.Get("json"), ",omitempty") && before.Field(i).IsNil() && !after.Field(i).IsNil() {
				fields[path.Base(path.Dir(t.PkgPath()))+"."+t.Name()+"."+field.Name] = true
			}
			noteAdded(fields, before.Field(i), after.Field(i))
		}
	default:
	}
}
