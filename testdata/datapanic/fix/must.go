package fix

import (
	"encoding/json"
	"net/url"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/cache"
	"k8s.io/klog/v2"
)

// mustKey panics if the pod has no key.
func mustKey(pod *corev1.Pod) string {
	key, err := cache.MetaNamespaceKeyFunc(pod)
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return key
}

// mustTenant returns the tenant of a pod, and panics if there is none.
func mustTenant(pod *corev1.Pod) string {
	tenant := pod.Labels["tenant"]
	if tenant == "" {
		panic("no tenant") // want `cluster data can lead to a panic`
	}
	return tenant
}

func Describe(pod *corev1.Pod) (string, error) {
	key := mustKey(pod)
	return mustTenant(pod) + ":" + key, nil
}

type Status struct{ reason string }

func asStatus(err error) *Status { return &Status{reason: err.Error()} }

func Admit(pod *corev1.Pod) *Status {
	var wishes struct{ Size string }
	if err := json.Unmarshal([]byte(pod.Annotations["wishes"]), &wishes); err != nil {
		return asStatus(err)
	}
	klog.Info(resource.MustParse(wishes.Size)) // want `.resource\.MustParse. is given cluster data in .wishes\.Size.`
	return nil
}

func Explain(pod *corev1.Pod) *Status {
	if _, err := cache.MetaNamespaceKeyFunc(pod); err != nil {
		return &Status{reason: err.Error()}
	}
	klog.Info(resource.MustParse(pod.Labels["size"])) // want `is given cluster data in .pod`
	return nil
}

func mustURL(text string) *url.URL {
	u, err := url.Parse(text)
	if err != nil {
		panic(err) // want `a panic`
	}
	return u
}

func Host(pod *corev1.Pod) (string, error) {
	return mustURL(pod.Annotations["url"]).Host, nil
}

func mustDecode[T any](pod *corev1.Pod) T {
	var value T
	if err := json.Unmarshal([]byte(pod.Annotations["settings"]), &value); err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return value
}

func Ports(pod *corev1.Pod) ([]int, error) {
	ports := mustDecode[[]int](pod)
	return ports, nil
}

func Sizes(a, b, c, d *corev1.Pod) ([]resource.Quantity, error) {
	var sizes []resource.Quantity
	sizes = append(sizes, resource.MustParse(a.Labels["size"])) // want `is given cluster data`
	sizes = append(sizes, resource.MustParse(b.Labels["size"])) // want `is given cluster data`
	sizes = append(sizes, resource.MustParse(c.Labels["size"])) // want `is given cluster data`
	sizes = append(sizes, resource.MustParse(d.Labels["size"])) // want `is given cluster data`
	return sizes, nil
}
