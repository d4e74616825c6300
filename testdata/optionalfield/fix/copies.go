package fix

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func (k *keeper) storesBySecondName(ctx context.Context) error {
	pod := k.pod(ctx)
	labels := pod.Labels
	labels["a"] = "1" // want "labels. is nil"
	labels["b"] = "2"
	return k.Update(ctx, pod)
}

func (k *keeper) storesInLoop(ctx context.Context, add map[string]string) error {
	pod := k.pod(ctx)
	notes := pod.GetAnnotations()
	for key, value := range add {
		notes[key] = value // want "notes. is nil"
	}
	return k.Update(ctx, pod)
}

func (k *keeper) storesInResult(ctx context.Context) error {
	pod := k.pod(ctx)
	pod.GetLabels()["a"] = "1" // want "GetLabels... is nil"
	return k.Update(ctx, pod)
}

func (k *keeper) storesInAnyKind(ctx context.Context, obj client.Object) error {
	_ = k.Get(ctx, k.key, obj)
	obj.GetLabels()["a"] = "1" // want "GetLabels... is nil"
	return k.Update(ctx, obj)
}

func (k *keeper) assignsBack(ctx context.Context) error {
	pod := k.pod(ctx)
	labels := pod.GetLabels()
	labels["a"] = "1" // want "labels. is nil"
	pod.ObjectMeta.Labels = labels
	return k.Update(ctx, pod)
}

func (k *keeper) setsBackAfterLoop(ctx context.Context, add map[string]string) error {
	u := &unstructured.Unstructured{}
	_ = k.Get(ctx, k.key, u)
	labels := u.GetLabels()
	for key, value := range add {
		labels[key] = value // want "labels. is nil"
	}
	u.SetLabels(labels)
	return k.Update(ctx, u)
}

func (k *keeper) setsOnAnother(ctx context.Context, other *corev1.Pod) error {
	pod := k.pod(ctx)
	labels := pod.GetLabels()
	labels["a"] = "1" // want "labels. is nil"
	other.SetLabels(labels)
	return k.Update(ctx, pod)
}

func mark(labels map[string]string) {
	labels["a"] = "1" // want "labels. is nil"
}

func (k *keeper) storesInHelper(ctx context.Context) error {
	pod := k.pod(ctx)
	mark(pod.Labels)
	return k.Update(ctx, pod)
}

func (k *keeper) storesInMutate(ctx context.Context) error {
	var secret corev1.Secret
	_, err := controllerutil.CreateOrUpdate(ctx, k.Client, &secret, func() error {
		secret.Labels["a"] = "1" // want "secret.Labels. is nil"
		return nil
	})
	return err
}

func (k *keeper) putsCopyBack(ctx context.Context) error {
	var d appsv1.Deployment
	_ = k.Get(ctx, k.key, &d)
	template := d.Spec.Template
	template.Annotations["a"] = "1" // want "template.Annotations. is nil"
	d.Spec.Template = template
	return k.Update(ctx, &d)
}

func (k *keeper) storesInCopyOfItem(ctx context.Context) {
	var list corev1.PodList
	_ = k.List(ctx, &list)
	for i, pod := range list.Items {
		pod.Labels["a"] = "1" // want "pod.Labels. is nil"
		klog.Info(pod.Labels)
		_ = k.Update(ctx, &list.Items[i])
	}
}

func (k *keeper) storesByPointerToCopy(ctx context.Context) {
	var list corev1.PodList
	_ = k.List(ctx, &list)
	for i, item := range list.Items {
		pod := &item
		pod.Labels["a"] = "1" // want "pod.Labels. is nil"
		_ = k.Update(ctx, &list.Items[i])
	}
}

func (k *keeper) sendsCopyOfItem(ctx context.Context) {
	var list corev1.PodList
	_ = k.List(ctx, &list)
	for _, pod := range list.Items {
		pod.Labels["a"] = "1" // want "pod.Labels. is nil"
		_ = k.Update(ctx, &pod)
	}
}

func markSeen(labels map[string]string) {
	labels["seen"] = "true" // want "labels. is nil"
}

func (k *keeper) hasEarlierCopy(ctx context.Context, template *corev1.PodTemplateSpec) error {
	pod := k.pod(ctx)
	template.Labels = pod.Labels
	pod.Labels["a"] = "1" // want "pod.Labels. is nil"
	return k.Update(ctx, pod)
}

func (k *keeper) sendsBeforeItSetsBack(ctx context.Context) error {
	pod := k.pod(ctx)
	labels := pod.GetLabels()
	labels["a"] = "1" // want "labels. is nil"
	err := k.Update(ctx, pod)
	pod.SetLabels(labels)
	return err
}

func markCopy(pod *corev1.Pod) {
	pod.Labels["a"] = "1" // want "pod.Labels. is nil"
}

func (k *keeper) handsOnCopyOfItem(ctx context.Context) {
	var list corev1.PodList
	_ = k.List(ctx, &list)
	for i, pod := range list.Items {
		markCopy(&pod)
		_ = k.Update(ctx, &list.Items[i])
	}
}

func markItem(pod *corev1.Pod) {
	pod.Labels["a"] = "1" // want "pod.Labels. is nil"
}

func (k *keeper) handsOnItem(ctx context.Context) {
	var list corev1.PodList
	_ = k.List(ctx, &list)
	for i := range list.Items {
		markItem(&list.Items[i])
		_ = k.Update(ctx, &list.Items[i])
	}
}

func (k *keeper) storesInFilledObject(ctx context.Context, owner *corev1.Pod) error {
	pod := k.pod(ctx)
	owner.Labels = pod.Labels
	pod = pod.DeepCopy()
	controllerutil.AddFinalizer(pod, "example.com/keep")
	pod.Spec.NodeName = owner.Spec.NodeName
	klog.InfoS("Labelling", "pod", klog.KObj(pod), "tier", pod.GetLabels()["tier"])
	pod.Labels["a"] = "1" // want "pod.Labels. is nil"
	return k.Update(ctx, pod)
}

func (k *keeper) countsOnRecover(ctx context.Context) (unlabelled bool) {
	defer func() { unlabelled = recover() != nil }()
	pod := k.pod(ctx)
	pod.Labels["a"] = "1" // want "Labels. is nil"
	_ = k.Update(ctx, pod)
	return false
}
