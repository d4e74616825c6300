package fix

import (
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

func TestArgumentIsRead(t *testing.T) {
	pod := &corev1.Pod{}
	new(binder).argumentIsRead(pod)
	assert.Empty(t, pod.GetLabels())
}

func TestArgumentIsCompared(t *testing.T) {
	for _, tt := range []struct{ obj any }{{&corev1.Pod{}}} {
		var got *corev1.Pod
		b := binder{Notify: func(pod *corev1.Pod) { got = pod }}
		b.argumentIsCompared(tt.obj)
		if !reflect.DeepEqual(got, tt.obj) {
			t.Error(got)
		}
	}
}

func TestOtherPartIsRead(t *testing.T) {
	pod := &corev1.Pod{}
	b := binder{Notify: func(*corev1.Pod) {}}
	b.otherPartIsRead(pod)
	assert.Empty(t, pod.Name)
	assert.Empty(t, pod.Spec.Containers)
	pod.Spec.NodeName = "node-2"
	b.otherPartIsRead(pod)
}

func widget(labels map[string]string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{"metadata": map[string]any{"labels": labels}}}
}

func TestContentIsNoJSON(t *testing.T) {
	obj := widget(nil)
	publish = func(u *unstructured.Unstructured) { assert.Equal(t, "Widget", u.GetKind()) }
	new(binder).contentIsNoJSON(obj)
}

func TestStoredObjectIsRead(t *testing.T) {
	pod, indexer := &corev1.Pod{}, cache.NewIndexer(cache.MetaNamespaceKeyFunc, nil)
	require.NoError(t, indexer.Add(pod))
	b := binder{pods: corelisters.NewPodLister(indexer).Pods("")}
	require.NoError(t, b.storedObjectIsRead(t.Context(), ""))
	assert.Equal(t, "node-1", pod.Spec.NodeName)
}

func TestHelper(t *testing.T) {
	pod := &corev1.Pod{}
	require.NoError(t, new(binder).testedHelper(t.Context(), pod))
	assert.Equal(t, "node-1", pod.Spec.NodeName)
}
