package find

import (
	"context"
	"encoding/json"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func VersionInARawPatch(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	body, err := json.Marshal(map[string]any{"metadata": map[string]any{"resourceVersion": pod.ResourceVersion, "finalizers": nil}})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Patch(ctx, pod.Name, types.MergePatchType, body, metav1.PatchOptions{}) // want `on condition of a resourceVersion from before the conflict`
		return err
	})
}

func FreshVersionInARawPatch(ctx context.Context, api typedcore.PodInterface, name string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod, err := api.Get(ctx, name, get)
		if err != nil {
			return err
		}
		body := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":null}}`, pod.ResourceVersion)
		_, err = api.Patch(ctx, name, types.MergePatchType, body, metav1.PatchOptions{})
		return err
	})
}

func VersionLeftOutOfAPatchsBase(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	base, changed := pod.DeepCopy(), pod.DeepCopy()
	base.ResourceVersion, changed.Finalizers = "", nil
	from, _ := json.Marshal(base)
	to, _ := json.Marshal(changed)
	body, err := strategicpatch.CreateTwoWayMergePatch(from, to, corev1.Pod{})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Patch(ctx, pod.Name, types.StrategicMergePatchType, body, metav1.PatchOptions{}) // want `on condition of a resourceVersion from before the conflict`
		return err
	})
}

func PatchBetweenEqualVersions(ctx context.Context, api typedcore.PodInterface, pod, changed *corev1.Pod) error {
	from, _ := json.Marshal(pod)
	to, _ := json.Marshal(changed)
	body, err := strategicpatch.CreateTwoWayMergePatch(from, to, corev1.Pod{})
	if err != nil {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Patch(ctx, pod.Name, types.StrategicMergePatchType, body, metav1.PatchOptions{})
		return err
	})
}

func AnotherObjectsVersionAsData(ctx context.Context, api typedcore.PodInterface, name string, config *corev1.ConfigMap) error {
	body := fmt.Appendf(nil, `{"metadata":{"annotations":{"config":%q}}}`, config.ResourceVersion)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Patch(ctx, name, types.MergePatchType, body, metav1.PatchOptions{})
		return err
	})
}

func VersionInAPrecondition(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Delete(ctx, pod, client.Preconditions{ResourceVersion: &pod.ResourceVersion}) // want `.pod. is written on condition`
	})
}

func UIDInAPrecondition(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Delete(ctx, pod, client.Preconditions{UID: &pod.UID})
	})
}
