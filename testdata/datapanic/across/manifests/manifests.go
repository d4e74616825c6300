// Package manifests crashes on what it is given, and cannot know where that comes from.
package manifests

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/klog/v2"
)

type Options struct{ Class, Size string }

func Claim(name string, o Options) *corev1.PersistentVolumeClaim {
	claim := &corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: name}}
	claim.Spec.Resources.Requests = storage(o.Size)
	return claim
}

func storage(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(size)}
}

func Create(ctx context.Context, cs kubernetes.Interface, claim *corev1.PersistentVolumeClaim) {
	if _, err := cs.CoreV1().PersistentVolumeClaims("home").Create(ctx, claim, metav1.CreateOptions{}); err != nil {
		klog.Fatal(err)
	}
}

func Setting(ctx context.Context, cs kubernetes.Interface, key string) string {
	cm, err := cs.CoreV1().ConfigMaps("home").Get(ctx, "settings", metav1.GetOptions{})
	if err != nil {
		return ""
	}
	return cm.Data[key]
}

func Spare(node *corev1.Node) resource.Quantity {
	return resource.MustParse(node.Annotations["spare"]) // want `.resource\.MustParse. is given cluster data in .node\.Annotations\["spare"\].`
}

func Forget(obj any) { klog.Info(obj.(*corev1.Pod).Name) }

func Die(err error) { klog.Fatal(err) }

func Limits(size string) corev1.ResourceList {
	return corev1.ResourceList{corev1.ResourceMemory: resource.MustParse(size)}
}
