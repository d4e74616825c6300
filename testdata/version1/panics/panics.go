package panics

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/client-go/tools/cache"

	"example.com/testdata/version1/plans"
)

func Tier(pod *corev1.Pod) string {
	return plans.TierOf(pod.Annotations["plan"]) // recorded datapanic
}

func Sizes(pod *corev1.Pod) (sizes []resource.Quantity) {
	sizes = append(sizes, resource.MustParse(pod.Annotations["size"])) // recorded datapanic
	sizes = append(sizes, resource.MustParse(pod.Annotations["size"])) // recorded datapanic
	return sizes
}

func Floor(pod *corev1.Pod) int64 { return bytes(pod.Annotations["floor"]) }

func Ceiling(pod *corev1.Pod) int64 { return bytes(pod.Annotations["ceiling"]) }

func bytes(text string) int64 {
	size := resource.MustParse(text) // recorded datapanic
	return size.Value()
}

func Watch(informer cache.SharedInformer, forget func(string)) error {
	_, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{DeleteFunc: func(obj any) {
		forget(obj.(*corev1.Pod).Name) // recorded datapanic
	}})
	return err
}

//ctrlvet:ignore datapanic the webhook used to be missing
func Name(pod *corev1.Pod) string { return pod.Name }
