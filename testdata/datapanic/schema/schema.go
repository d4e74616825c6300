// Package schema parses fields of which the API server admits only some values.
package schema

import (
	"context"
	"encoding/json"
	"regexp"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/apiutil"
)

type Cache struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              CacheSpec `json:"spec"`
}

type CacheSpec struct {
	// +kubebuilder:validation:Enum="256Mi";"1Gi"
	Listed string `json:"listed"`
	// +kubebuilder:validation:Enum="256Mi";"lots"
	ListedBadly string `json:"listedBadly"`
	// +optional
	// +kubebuilder:validation:Enum="256Mi";"1Gi"
	Optional string `json:"optional,omitempty"`
	// +kubebuilder:default="1Gi"
	// +kubebuilder:validation:Enum="256Mi";"1Gi"
	Defaulted string `json:"defaulted,omitempty"`
	// +kubebuilder:validation:Pattern=`^[1-9][0-9]*(Mi|Gi)$`
	Matched string `json:"matched"`
	// +kubebuilder:validation:Pattern=`^[0-9]+[A-Za-z]*$`
	MatchedLoosely string `json:"matchedLoosely"`
	// +kubebuilder:validation:Pattern=`[0-9]+Gi`
	Unanchored string `json:"unanchored"`
	// +kubebuilder:validation:XValidation:rule="isQuantity(self)"
	Ruled string `json:"ruled"`

	Size         Size  `json:"size"`
	OptionalSize Size  `json:"optionalSize,omitempty"`
	SizeOrNil    *Size `json:"sizeOrNil,omitempty"`

	Param Param `json:"param"`
}

type Param struct{ Name, Value string }

func (p *Param) DeepCopyInto(out *Param) { *out = *p }

func paramAsPattern(c *Cache) {
	klog.Info(regexp.MustCompile("params." + c.Spec.Param.Name))
	klog.Info(regexp.MustCompile(c.Spec.Param.Value)) // want `is given cluster data in .c.Spec.Param.Value`
	if c.Spec.Param.Name == "" {
		panic("no name") // want `cluster data can lead to a panic`
	}
}

// +kubebuilder:validation:Pattern=`^[0-9]+Gi$`

// A Size is a number of gibibytes.
type Size string

func (c *Cache) DeepCopyObject() runtime.Object { return c }

func guaranteed(c *Cache) []resource.Quantity {
	sizes := []resource.Quantity{
		resource.MustParse(c.Spec.Listed),
		resource.MustParse(c.Spec.Defaulted),
		resource.MustParse(c.Spec.Matched),
		resource.MustParse(c.Spec.Ruled),
		resource.MustParse(string(c.Spec.Size)),
	}
	if c.Spec.Optional != "" {
		sizes = append(sizes, resource.MustParse(c.Spec.Optional))
	}
	if c.Spec.SizeOrNil != nil {
		sizes = append(sizes, resource.MustParse(string(*c.Spec.SizeOrNil)))
	}
	return sizes
}

func admitted(c *Cache) []resource.Quantity {
	return []resource.Quantity{
		resource.MustParse(c.Spec.ListedBadly),          // want `.resource\.MustParse. is given cluster data in .c\.Spec\.ListedBadly.`
		resource.MustParse(c.Spec.Optional),             // want `.resource\.MustParse. is given cluster data in .c\.Spec\.Optional.`
		resource.MustParse(c.Spec.MatchedLoosely),       // want `.resource\.MustParse. is given cluster data in .c\.Spec\.MatchedLoosely.`
		resource.MustParse(c.Spec.Unanchored),           // want `.resource\.MustParse. is given cluster data in .c\.Spec\.Unanchored.`
		resource.MustParse(string(c.Spec.OptionalSize)), // want `.resource\.MustParse. is given cluster data in .string\(c\.Spec\.OptionalSize\).`
	}
}

func otherParser(c *Cache) time.Duration {
	d, err := time.ParseDuration(c.Spec.Matched)
	if err != nil {
		panic(err) // want `cluster data can lead to a panic`
	}
	return d
}

type Reconciler struct{ client.Client }

func (r *Reconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var u unstructured.Unstructured
	if err := r.Get(ctx, req.NamespacedName, &u); err != nil {
		return ctrl.Result{}, err
	}
	conditions, _, _ := unstructured.NestedSlice(u.Object, "status", "conditions")
	for _, condition := range conditions {
		if reason, ok := condition.(map[string]any)["reason"]; ok {
			klog.Info(reason.(string))
		}
	}
	if _, found, err := unstructured.NestedString(u.Object, "spec", "route", "host"); !found || err != nil {
		return ctrl.Result{}, err
	}
	spec := u.Object["spec"].(map[string]any)
	klog.Info(spec["route"].(map[string]any))
	if size, ok := spec["size"]; ok {
		klog.Info(size.(int64)) // want `.size. is asserted .* is unstructured content`
	}
	return ctrl.Result{}, nil
}

func byTypeAlone(pod *corev1.Pod, scheme *runtime.Scheme, codec runtime.Encoder) map[string]any {
	if _, err := apiutil.GVKForObject(pod, scheme); err != nil {
		panic(err)
	}
	var fields map[string]any
	if err := json.Unmarshal([]byte(runtime.EncodeOrDie(codec, pod)), &fields); err != nil {
		panic(err)
	}
	if pod.Name == "" {
		panic("no name")
	}
	return fields["spec"].(map[string]any)
}
