package fix

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/cache"
)

func (b *binder) testedHandlers() []cache.ResourceEventHandler {
	return []cache.ResourceEventHandler{
		cache.ResourceEventHandlerFuncs{AddFunc: b.argumentIsRead},
		cache.ResourceEventHandlerFuncs{AddFunc: b.argumentIsCompared},
		cache.ResourceEventHandlerFuncs{AddFunc: b.otherPartIsRead},
		cache.ResourceEventHandlerFuncs{AddFunc: b.contentIsNoJSON},
	}
}

func (b *binder) argumentIsRead(obj any) {
	pod := obj.(*corev1.Pod)
	pod.Labels = nil // want "`pod` shares memory"
	b.Notify(pod)
}

func (b *binder) argumentIsCompared(obj any) {
	pod := obj.(*corev1.Pod)
	pod.Labels = nil // want "`pod` shares memory"
	b.Notify(pod)
}

func (b *binder) otherPartIsRead(obj any) {
	pod := obj.(*corev1.Pod)
	pod.Spec.NodeName = "" // want "`pod` shares memory"
	b.Notify(pod)
}

var publish func(*unstructured.Unstructured)

func (b *binder) contentIsNoJSON(obj any) {
	u := obj.(*unstructured.Unstructured)
	u.SetKind("Widget") // want "`u` shares memory"
	publish(u)
}

func (b *binder) storedObjectIsRead(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	pod.Spec.NodeName = "node-1" // want "`pod` shares memory"
	_, err = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (b *binder) firstOfTestedHelper(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	return b.testedHelper(ctx, pod)
}

func (b *binder) secondOfTestedHelper(ctx context.Context) error {
	pod, err := b.pods.Get("spare")
	if err != nil {
		return err
	}
	return b.testedHelper(ctx, pod)
}

func (b *binder) testedHelper(ctx context.Context, pod *corev1.Pod) error {
	pod.Spec.NodeName = "node-1" // want "`pod` shares memory"
	_, err := b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}
