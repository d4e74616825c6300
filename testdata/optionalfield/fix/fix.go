// Package fix has each rewrite, and each reason to check or withhold one.
package fix

import (
	"context"
	"maps"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"example.com/testdata/optionalfield/api"
)

type keeper struct {
	client.Client
	key client.ObjectKey
	mu  sync.Mutex
}

func (k *keeper) pod(ctx context.Context) *corev1.Pod {
	pod := &corev1.Pod{}
	_ = k.Get(ctx, k.key, pod)
	return pod
}

func (k *keeper) storesTwice(ctx context.Context) error {
	var pod corev1.Pod
	if err := k.Get(ctx, k.key, &pod); err != nil {
		return err
	}
	pod.Labels["a"] = "1" // want "pod.Labels. is nil"
	pod.Labels["b"] = "2"
	return k.Update(ctx, &pod)
}

func (k *keeper) parsesInVain(ctx context.Context) {
	pod := k.pod(ctx)
	tries, _ := strconv.Atoi(pod.Annotations["tries"])
	pod.Annotations["tries"] = strconv.Itoa(tries + 1) // want "pod.Annotations. is nil"
}

func (k *keeper) setsBack(ctx context.Context) {
	pod := k.pod(ctx)
	labels := pod.GetLabels()
	labels["a"] = "1" // want "labels. is nil"
	pod.SetLabels(labels)
}

func (k *keeper) copiesEntries(ctx context.Context, from map[string]string) {
	pod := k.pod(ctx)
	maps.Copy(pod.Labels, from) // want "pod.Labels. is nil"
}

func (k *keeper) storesInCached(pods corelisters.PodNamespaceLister) {
	pod, _ := pods.Get(k.key.Name)
	pod.Labels["a"] = "1" // cachemutation's
}

func (k *keeper) testsAndLeaves(ctx context.Context) string {
	owner := metav1.GetControllerOf(k.pod(ctx))
	if owner.Kind != "Job" { // want "owner. may be nil"
		return ""
	}
	return owner.Name
}

func (k *keeper) testsDeepPart(ctx context.Context, all bool) bool {
	pod := k.pod(ctx)
	return all || pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil // want "pod.Spec.Affinity. may be nil"
}

func (k *keeper) readsNumber(ctx context.Context) int64 {
	pod := k.pod(ctx)
	return *pod.Spec.ActiveDeadlineSeconds * 1000 // want "ActiveDeadlineSeconds. may be nil"
}

func (k *keeper) returnsError(ctx context.Context) (string, error) {
	pod := k.pod(ctx)
	return pod.Status.PodIPs[1].IP, nil // want "PodIPs. may be empty"
}

func (k *keeper) returnsZero(ctx context.Context) string {
	pod := k.pod(ctx)
	klog.Info(pod.OwnerReferences[0].Kind) // want "OwnerReferences. may be empty"
	return pod.OwnerReferences[0].Name
}

func (k *keeper) inLoop(ctx context.Context) {
	for _, volume := range k.pod(ctx).Spec.Volumes {
		klog.Info(volume.Secret.SecretName) // want "volume.Secret. may be nil"
	}
}

func (k *keeper) holdsLock(ctx context.Context) {
	pod := k.pod(ctx)
	k.mu.Lock()
	k.key.Name = pod.OwnerReferences[0].Name // want "OwnerReferences. may be empty"
	k.mu.Unlock()
}

func (k *keeper) afterOtherTest(ctx context.Context, verbose bool) bool {
	pod := k.pod(ctx)
	return verbose && pod.Status.StartTime.Unix() > 0 // want "StartTime. may be nil"
}

func (k *keeper) repeatsRequest(ctx context.Context) {
	klog.Info(k.pod(ctx).Status.StartTime.Time) // want "StartTime. may be nil"
}

func (k *keeper) afterOtherCall(ctx context.Context) {
	pod := k.pod(ctx)
	klog.Info(k.Delete(ctx, pod), pod.Status.StartTime.Time) // want "StartTime. may be nil"
}

func (k *keeper) listThenElement(ctx context.Context) bool {
	pod := k.pod(ctx)
	return pod.Status.ContainerStatuses[0].State.Terminated.ExitCode != 0 // want "ContainerStatuses. may be empty" "Terminated. may be nil"
}

func (k *keeper) storesInAbsentPart(ctx context.Context) {
	var budget policyv1.PodDisruptionBudget
	_ = k.Get(ctx, k.key, &budget)
	budget.Spec.Selector.MatchLabels["a"] = "1" // want "Selector. may be nil"
}

func (k *keeper) storesInAbsentCopy(ctx context.Context) {
	var budget policyv1.PodDisruptionBudget
	_ = k.Get(ctx, k.key, &budget)
	selector := budget.Spec.Selector
	selector.MatchLabels["a"] = "1" // want "selector. may be nil"
}

func (k *keeper) setsInAbsentPart(ctx context.Context) error {
	pod := k.pod(ctx)
	pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{} // want "Affinity. may be nil"
	*pod.Spec.AutomountServiceAccountToken = false          // want "Token. may be nil"
	return k.Update(ctx, pod)
}

func (k *keeper) clearsInAbsentPart(ctx context.Context) error {
	pod := k.pod(ctx)
	pod.Spec.Affinity.NodeAffinity = nil // want "Affinity. may be nil"
	return k.Update(ctx, pod)
}

func (k *keeper) usesInOtherPackage(ctx context.Context) string {
	var backup api.Backup
	_ = k.Get(ctx, k.key, &backup)
	return backup.Spec.Encryption.Describe() // want "may be nil"
}

func (k *keeper) panicIsTested(ctx context.Context) int64 {
	return *k.pod(ctx).Spec.ActiveDeadlineSeconds // want "ActiveDeadlineSeconds. may be nil"
}
