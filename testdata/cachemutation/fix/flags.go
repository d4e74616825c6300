package fix

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (b *binder) flagTellsOfChange(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	changed := false
	if pod.Spec.Hostname != name {
		pod.Spec.Hostname = name // want `^.pod. shares`
		changed = true
	}
	if !changed {
		return nil
	}
	_, err = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (b *binder) flagMissesChange(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	changed := false
	if pod.Spec.Hostname != name {
		pod.Spec.Hostname = name // want `^.pod. shares`
		changed = true
	}
	pod.Spec.Subdomain = name
	if !changed {
		return nil
	}
	_, err = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (b *binder) flagIsSetAgain(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	changed := true
	pod.Spec.Hostname = name // want `^.pod. shares`
	changed = strings.HasPrefix(name, "a")
	if !changed {
		return nil
	}
	_, err = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func setHost(pod *corev1.Pod, name string) bool {
	if pod.Spec.Hostname == name {
		return false
	}
	pod.Spec.Hostname = name
	return true
}

func (b *binder) helperTellsOfChange(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	if !setHost(pod, name) { // want `^.pod. shares`
		return nil
	}
	_, err = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}

func claimHost(pod *corev1.Pod, name string) bool {
	pod.Spec.Hostname = name
	return pod.Spec.NodeName != ""
}

func (b *binder) helperTellsSomethingElse(ctx context.Context, name string) error {
	pod, err := b.pods.Get(name)
	if err != nil {
		return err
	}
	if !claimHost(pod, name) { // want `^.pod. shares`
		return nil
	}
	_, err = b.api.Update(ctx, pod, metav1.UpdateOptions{})
	return err
}
