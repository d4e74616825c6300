// Package find pairs each way of resending a refused version with its correct twin.
package find

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var (
	get    = metav1.GetOptions{}
	update = metav1.UpdateOptions{}
)

func ResultOverwritesObject(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		pod, err = api.Update(ctx, pod, update) // want `.pod. is replaced by the empty result`
		return err
	})
}

func ReadByTheEmptyResultsName(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if pod, err = api.Get(ctx, pod.Name, get); err != nil {
			return err
		}
		pod.Spec.Hostname = "a"
		pod, err = api.Update(ctx, pod, update) // want `.pod. is replaced by the empty result`
		return err
	})
}

func ReadByASavedName(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	name := pod.Name
	return retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if pod, err = api.Get(ctx, name, get); err != nil {
			return err
		}
		pod.Spec.Hostname = "a"
		pod, err = api.Update(ctx, pod, update)
		return err
	})
}

func OldMetadataOnFreshObject(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, pod.Name, get)
		if err != nil {
			return err
		}
		live.ObjectMeta = *pod.ObjectMeta.DeepCopy()
		_, err = api.Update(ctx, live, update) // want `.live. is sent again with a resourceVersion from before`
		return err
	})
}

func OldObjectCopiedOverFresh(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		var live corev1.Pod
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), &live); err != nil {
			return err
		}
		pod.DeepCopyInto(&live)
		return c.Update(ctx, &live) // want `.live. is sent again`
	})
}

func FreshObjectCopiedOverOld(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		live, err := api.Get(ctx, pod.Name, get)
		if err != nil {
			return err
		}
		*pod = *live
		pod.Spec.Hostname = "a"
		_, err = api.Update(ctx, pod, update)
		return err
	})
}

func KeptOnlyIfTheReadFails(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod.Spec.Hostname = "a"
		_, err := api.Update(ctx, pod, update) // want `.pod. is sent again`
		if live, readErr := api.Get(ctx, pod.Name, get); readErr != nil {
			pod = live
		}
		return err
	})
}

func ReadOnlyTheFirstTime(ctx context.Context, api typedcore.PodInterface, name string) error {
	var pod *corev1.Pod
	return retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if pod == nil {
			if pod, err = api.Get(ctx, name, get); err != nil {
				return err
			}
		}
		pod.Spec.Hostname = "a"
		_, err = api.Update(ctx, pod, update) // want `.pod. is sent again`
		return err
	})
}

func ForgottenAfterEachFailure(ctx context.Context, api typedcore.PodInterface, name string) error {
	var pod *corev1.Pod
	return retry.RetryOnConflict(retry.DefaultRetry, func() (err error) {
		if pod == nil {
			if pod, err = api.Get(ctx, name, get); err != nil {
				return err
			}
		}
		pod.Spec.Hostname = "a"
		if _, err = api.Update(ctx, pod, update); err != nil {
			pod = nil
		}
		return err
	})
}

func ReadOnlyWhenNotFound(ctx context.Context, c client.Client, pod *corev1.Pod) (err error) {
	for range 3 {
		pod.Spec.Hostname = "a"
		if err = c.Update(ctx, pod); err == nil { // want `.pod. is sent again`
			return nil
		}
		if apierrors.IsNotFound(err) {
			_ = c.Get(ctx, client.ObjectKeyFromObject(pod), pod)
		}
	}
	return err
}

func ReadFromTheSecondAttemptOn(ctx context.Context, c client.Client, pod *corev1.Pod) (err error) {
	for n := range 3 {
		if n > 0 {
			if err := c.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
				return err
			}
		}
		pod.Spec.Hostname = "a"
		if err = c.Update(ctx, pod); apierrors.ReasonForError(err) != metav1.StatusReasonConflict {
			return err
		}
	}
	return err
}

func ConvertedAgainEachTime(ctx context.Context, api dynamic.ResourceInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
		if err != nil {
			return err
		}
		_, err = api.Update(ctx, &unstructured.Unstructured{Object: content}, update) // want `the object is sent again`
		return err
	})
}

func ListedOnce(ctx context.Context, c client.Client, pods *corev1.PodList) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		for i := range pods.Items {
			if err := c.Update(ctx, &pods.Items[i]); err != nil { // want `.pods.Items\[i\]. is sent again`
				return err
			}
		}
		return nil
	})
}

func ListedEachTime(ctx context.Context, c client.Client, pods *corev1.PodList) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		if err := c.List(ctx, pods); err != nil {
			return err
		}
		for i := range pods.Items {
			pods.Items[i].Spec.Hostname = "a"
			if err := c.Update(ctx, &pods.Items[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func StatusAfterDroppedResult(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod, err := api.Get(ctx, name, get)
	if apierrors.IsNotFound(err) {
		return nil
	}
	_, err = api.Create(ctx, pod, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.UpdateStatus(ctx, pod, update) // want `.pod. is sent again`
		return err
	})
}

func LiteralWithoutARead(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}}
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, pod, update)
		return err
	})
}

func LiteralWithAnOldVersion(ctx context.Context, api typedcore.PodInterface, name, version string) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version}}
		_, err := api.Update(ctx, pod, update) // want `.pod. is sent again with a resourceVersion from before`
		return err
	})
}

func VersionBlanked(ctx context.Context, api typedcore.PodInterface, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod.SetResourceVersion("")
		_, err := api.Update(ctx, pod, update)
		return err
	})
}

func WholeObjectPatch(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		return c.Patch(ctx, pod, client.Merge) // want `.pod. is sent again`
	})
}

func UnlockedPatchFromFreshBase(ctx context.Context, c client.Client, pod *corev1.Pod) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		base := &corev1.Pod{}
		if err := c.Get(ctx, client.ObjectKeyFromObject(pod), base); err != nil {
			return err
		}
		return c.Patch(ctx, pod, client.MergeFrom(base)) // want `.pod. is sent again`
	})
}

func build(name string) *corev1.Pod { return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}} }

func LiteralFromAHelper(ctx context.Context, api typedcore.PodInterface, name string) error {
	pod := build(name)
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		_, err := api.Update(ctx, pod, update)
		return err
	})
}
