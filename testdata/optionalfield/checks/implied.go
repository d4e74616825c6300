package checks

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func (r reader) storedPod(ctx context.Context) *corev1.Pod {
	pod := &corev1.Pod{}
	_ = r.Get(ctx, r.key, pod)
	return pod
}

func (r reader) entryIsNumber(ctx context.Context) {
	pod := r.storedPod(ctx)
	tries, err := strconv.Atoi(pod.Annotations["tries"])
	if err != nil {
		return
	}
	pod.Annotations["tries"] = strconv.Itoa(tries + 1)
}

func (r reader) entryIsTime(ctx context.Context) {
	pod := r.storedPod(ctx)
	if last, err := time.Parse(time.RFC3339, pod.Annotations["rotated"]); err == nil {
		pod.Annotations["next"] = last.Add(time.Hour).Format(time.RFC3339)
	}
}

func (r reader) entryIsDecoded(ctx context.Context) {
	pod := r.storedPod(ctx)
	var zones []string
	if json.Unmarshal([]byte(pod.Annotations["zones"]), &zones) == nil {
		pod.Annotations["zones"] = "[]"
	}
}

func (r reader) entryMatches(ctx context.Context) {
	if pod := r.storedPod(ctx); strings.EqualFold(pod.Labels["drain"], "true") {
		pod.Labels["drain"] = "done"
	}
}

func (r reader) setTogether(ctx context.Context) {
	pod := r.storedPod(ctx)
	if !pod.DeletionTimestamp.IsZero() {
		klog.Info(*pod.DeletionGracePeriodSeconds)
	}
	if pod.Status.PodIP != "" {
		klog.Info(pod.Status.PodIPs[0])
	}
	if owner := metav1.GetControllerOf(pod); owner != nil {
		klog.Info(*owner.Controller)
	}
	var job batchv1.Job
	if r.Get(ctx, r.key, &job) == nil && job.Status.CompletionTime != nil {
		klog.Info(job.Status.StartTime.Time)
	}
}

func (r reader) selectedTemplate(ctx context.Context) {
	var d appsv1.Deployment
	_ = r.Get(ctx, r.key, &d)
	d.Spec.Template.Labels["version"] = "2"
}

func (r reader) pickedByPredicate(ctx context.Context) {
	statuses := r.storedPod(ctx).Status.ContainerStatuses
	if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.State.Waiting != nil }); i >= 0 {
		klog.Info(statuses[i].State.Waiting.Reason)
	}
}

func ensure(m *map[string]string) {
	if *m == nil {
		*m = map[string]string{}
	}
}

func (r reader) madeByAddressOrSetter(ctx context.Context) {
	pod := r.storedPod(ctx)
	ensure(&pod.Labels)
	pod.Labels["a"] = "1"
	if pod.GetAnnotations() == nil {
		pod.SetAnnotations(map[string]string{})
	}
	pod.Annotations["a"] = "1"
}

func (r reader) byItsOwnKeys(ctx context.Context) {
	pod := r.storedPod(ctx)
	for _, key := range slices.Sorted(maps.Keys(pod.Labels)) {
		pod.Labels[key] = ""
	}
}

func (r reader) isOwned(ctx context.Context, owner *appsv1.ReplicaSet) {
	pod := r.storedPod(ctx)
	if owned, _ := controllerutil.HasOwnerReference(pod.OwnerReferences, owner, r.Scheme()); owned {
		klog.Info(pod.OwnerReferences[0].Name)
	}
}
