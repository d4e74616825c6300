// Package operands gives the libraries' Must and OrDie functions cluster data,
// and data that cannot be malformed.
package operands

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/datapanic/api"
)

func annotation(node *corev1.Node) resource.Quantity {
	return resource.MustParse(node.Annotations["spare"]) // want `.resource\.MustParse. is given cluster data in .node\.Annotations\["spare"\].`
}

func constant(*corev1.Node) resource.Quantity {
	return resource.MustParse("1Gi")
}

func formattedText(node *corev1.Node) resource.Quantity {
	return resource.MustParse(fmt.Sprintf("%sm", node.Annotations["spare"])) // want `.resource\.MustParse. is given cluster data`
}

func formattedInteger(b *api.Backup) []resource.Quantity {
	return []resource.Quantity{
		resource.MustParse(fmt.Sprintf("%dGi", b.Spec.Max)),
		resource.MustParse(fmt.Sprint(b.Spec.Max)),
		resource.MustParse(strconv.Itoa(b.Spec.Min) + "Mi"),
	}
}

func printedQuantity(node *corev1.Node) resource.Quantity {
	cpu := node.Status.Capacity[corev1.ResourceCPU]
	return resource.MustParse(cpu.String())
}

func pattern(b *api.Backup) *regexp.Regexp {
	return regexp.MustCompile("^" + strings.TrimSpace(b.Spec.Format)) // want `.regexp\.MustCompile. is given cluster data`
}

func quotedPattern(b *api.Backup) *regexp.Regexp {
	return regexp.MustCompile("^" + regexp.QuoteMeta(b.Spec.Format))
}

func nameAsPattern(pod *corev1.Pod) *regexp.Regexp {
	return regexp.MustCompile("^" + pod.Name + "-" + string(pod.UID))
}

func nameAsAddress(node *corev1.Node) netip.Addr {
	return netip.MustParseAddr(node.GetName()) // want `.netip\.MustParseAddr. is given cluster data in .node\.GetName\(\).`
}

func kubeletVersion(nodes []corev1.Node) (versions []*version.Version) {
	for _, node := range nodes {
		versions = append(versions, version.MustParseSemantic(node.Status.NodeInfo.KubeletVersion)) // want `.version\.MustParseSemantic. is given cluster data`
	}
	return versions
}

func selector(cm *corev1.ConfigMap) fields.Selector {
	return fields.ParseSelectorOrDie(cm.Data["selector"]) // want `.fields\.ParseSelectorOrDie. is given cluster data in .cm\.Data\["selector"\].`
}

func templateText(cm *corev1.ConfigMap) *template.Template {
	return template.Must(template.New("page").Parse(cm.Data["page"])) // want `.template\.Must. is given cluster data`
}

func templateName(cm *corev1.ConfigMap) *template.Template {
	return template.Must(template.New(cm.Data["title"]).Parse("{{.}}"))
}

func overwritten(b *api.Backup) resource.Quantity {
	size := b.Spec.Size
	fmt.Println("ignoring", size)
	size = "1Gi"
	return resource.MustParse(size)
}

func defaulted(b *api.Backup) resource.Quantity {
	size := "1Gi"
	if b.Spec.Size != "" {
		size = b.Spec.Size
	}
	return resource.MustParse(size) // want `.resource\.MustParse. is given cluster data in .size.`
}

func chosenByData(b *api.Backup) resource.Quantity {
	sizes := map[string]string{"small": "1Gi", "large": "1Ti"}
	if size, ok := sizes[b.Spec.Size]; ok {
		return resource.MustParse(size)
	}
	return resource.Quantity{}
}

func parsedFirst(b *api.Backup) (resource.Quantity, error) {
	if _, err := resource.ParseQuantity(b.Spec.Size); err != nil {
		return resource.Quantity{}, err
	}
	return resource.MustParse(b.Spec.Size), nil
}

func parsedFirstButOnlyLogged(b *api.Backup) resource.Quantity {
	if _, err := resource.ParseQuantity(b.Spec.Size); err != nil {
		fmt.Println(err)
	}
	return resource.MustParse(b.Spec.Size) // want `.resource\.MustParse. is given cluster data in .b\.Spec\.Size.`
}

func otherFieldParsedFirst(b *api.Backup) (resource.Quantity, error) {
	if _, err := resource.ParseQuantity(b.Spec.Format); err != nil {
		return resource.Quantity{}, err
	}
	return resource.MustParse(b.Spec.Size), nil // want `.resource\.MustParse. is given cluster data in .b\.Spec\.Size.`
}

func validate(b *api.Backup) error {
	if _, err := resource.ParseQuantity(b.Spec.Size); err != nil {
		return fmt.Errorf("spec.size: %w", err)
	}
	return nil
}

func validatedByHelper(b *api.Backup) (resource.Quantity, error) {
	if err := validate(b); err != nil {
		return resource.Quantity{}, err
	}
	return resource.MustParse(b.Spec.Size), nil
}

var digits = regexp.MustCompile(`^\d+$`)

func matchedFirst(node *corev1.Node) resource.Quantity {
	if spare := node.Annotations["spare"]; digits.MatchString(spare) {
		return resource.MustParse(spare + "m")
	}
	return resource.Quantity{}
}

func comparedFirst(b *api.Backup) resource.Quantity {
	switch b.Spec.Size {
	case "1Gi", "10Gi":
		return resource.MustParse(b.Spec.Size)
	}
	return resource.Quantity{}
}

type limits struct{ wanted, fallback string }

func fieldOfLocalStruct(b *api.Backup) []resource.Quantity {
	l := limits{wanted: b.Spec.Size, fallback: "1Gi"}
	return []resource.Quantity{
		resource.MustParse(l.fallback),
		resource.MustParse(l.wanted), // want `.resource\.MustParse. is given cluster data in .l\.wanted.`
	}
}

func decoded(cm *corev1.ConfigMap) (resource.Quantity, error) {
	var settings struct{ Size string }
	if err := json.Unmarshal([]byte(cm.Data["settings"]), &settings); err != nil {
		return resource.Quantity{}, err
	}
	return resource.MustParse(settings.Size), nil // want `.resource\.MustParse. is given cluster data in .settings\.Size.`
}

func built(b *api.Backup) *regexp.Regexp {
	var text strings.Builder
	text.WriteString(b.Spec.Format)
	return regexp.MustCompile(text.String()) // want `.regexp\.MustCompile. is given cluster data in .text\.String\(\).`
}

func nested(content map[string]any) resource.Quantity {
	text, _, _ := unstructured.NestedString(content, "spec", "limit")
	return resource.MustParse(text) // want `.resource\.MustParse. is given cluster data in .text.`
}

func ownObject() resource.Quantity {
	cm := &corev1.ConfigMap{Data: map[string]string{"size": "1Gi"}}
	return resource.MustParse(cm.DeepCopy().Data["size"])
}

func readIntoObject(ctx context.Context, c client.Reader, key client.ObjectKey) resource.Quantity {
	cm := &corev1.ConfigMap{}
	if c.Get(ctx, key, cm) != nil {
		return resource.Quantity{}
	}
	return resource.MustParse(cm.Data["size"]) // want `.resource\.MustParse. is given cluster data in .cm\.Data\["size"\].`
}

func captured(b *api.Backup, each func(func())) {
	size := b.Spec.Size
	each(func() {
		fmt.Println(resource.MustParse(size)) // want `.resource\.MustParse. is given cluster data in .size.`
	})
}

func setInClosure(b *api.Backup, each func(func())) resource.Quantity {
	var size string
	each(func() { size = b.Spec.Size })
	return resource.MustParse(size) // want `.resource\.MustParse. is given cluster data in .size.`
}

func configFromSecret(secret *corev1.Secret) kubernetes.Interface {
	config := &rest.Config{Host: "https://member.example.com"}
	config.CAData = secret.Data["ca.crt"]
	return kubernetes.NewForConfigOrDie(config) // want `.kubernetes\.NewForConfigOrDie. is given cluster data in .config.`
}

type impersonator struct{ own *rest.Config }

func (i *impersonator) configWithUserName(b *api.Backup) kubernetes.Interface {
	config := rest.CopyConfig(i.own)
	config.Impersonate.UserName = b.Annotations["user"]
	return kubernetes.NewForConfigOrDie(config)
}

type matcher struct{ pattern, checked, builtIn string }

func (m *matcher) configure(cm *corev1.ConfigMap) {
	m.pattern, m.builtIn = cm.Data["pattern"], "^kube-"
	text := cm.Data["checked"]
	if _, err := regexp.Compile(text); err == nil {
		m.checked = text
	}
}

func (m *matcher) keptInField(name string) bool {
	return regexp.MustCompile(m.builtIn).MatchString(name) ||
		regexp.MustCompile(m.checked).MatchString(name) ||
		regexp.MustCompile(m.pattern).MatchString(name) // want `.regexp\.MustCompile. is given cluster data in .m\.pattern.`
}

// MustSize is no library function, so its name means nothing.
func MustSize(text string) int { return len(text) }

func ownMustThatCannotPanic(b *api.Backup) int {
	return MustSize(b.Spec.Size)
}

func throughIterators(nodes []*corev1.Node) {
	for _, node := range slices.All(nodes) {
		for part := range strings.SplitSeq(node.Annotations["sizes"], ",") {
			fmt.Println(resource.MustParse(part)) // want `.resource\.MustParse. is given cluster data in .part.`
		}
	}
}

type settings struct{ Pattern string }

type reloader struct{ current settings }

func (r *reloader) reload(cm *corev1.ConfigMap) error {
	var next settings
	err := json.Unmarshal([]byte(cm.Data["settings"]), &next)
	r.current = next
	return err
}

func (r *reloader) keptInStruct() *regexp.Regexp {
	return regexp.MustCompile(r.current.Pattern) // want `.regexp\.MustCompile. is given cluster data in .r\.current\.Pattern.`
}

func repair(b *api.Backup) {
	if _, err := resource.ParseQuantity(b.Spec.Size); err != nil {
		b.Spec.Size = "1Gi"
	}
}

func repairedByHelper(b *api.Backup) resource.Quantity {
	repair(b)
	return resource.MustParse(b.Spec.Size)
}

func keyAsPattern(b *api.Backup) *regexp.Regexp {
	return regexp.MustCompile(client.ObjectKeyFromObject(b).String() + b.Kind)
}

func sizeFrom(get func() string) resource.Quantity {
	return resource.MustParse(get()) // want `throughGetter → sizeFrom`
}

func throughGetter(b *api.Backup) resource.Quantity {
	return sizeFrom(func() string { return b.Spec.Size })
}
