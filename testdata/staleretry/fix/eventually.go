package fix

import (
	"context"
	"os"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcore "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func assertedRead(ctx context.Context, c client.Client, key client.ObjectKey) {
	var node corev1.Node
	gomega.Expect(c.Get(ctx, key, &node)).To(gomega.Succeed())
	node.Spec.Unschedulable = true
	gomega.Eventually(func(g gomega.Gomega) {
		g.Expect(c.Update(ctx, &node)).To(gomega.Succeed()) // want "is sent again"
	}).Should(gomega.Succeed())
}

func assertedReadBeforeError(ctx context.Context, c client.Client, key client.ObjectKey) {
	node := &corev1.Node{}
	gomega.Expect(c.Get(ctx, key, node)).To(gomega.Succeed())
	gomega.Eventually(func() error {
		node.Spec.Unschedulable = true
		return c.Update(ctx, node) // want "is sent again"
	}).Should(gomega.Succeed())
}

func assertedErrorBeforeBool(ctx context.Context, api typedcore.NodeInterface, name string) {
	node, err := api.Get(ctx, name, metav1.GetOptions{})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	gomega.Eventually(func() bool {
		node.Spec.Unschedulable = true
		_, err = api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		return err == nil
	}).Should(gomega.BeTrue())
}

func mustGet(g gomega.Gomega, ctx context.Context, c client.Client, key client.ObjectKey) *corev1.Node {
	node := &corev1.Node{}
	g.Expect(c.Get(ctx, key, node)).To(gomega.Succeed())
	return node
}

func readByHelper(ctx context.Context, c client.Client, key client.ObjectKey) {
	node := mustGet(gomega.Default, ctx, c, key)
	node.Spec.Unschedulable = true
	gomega.Eventually(func(g gomega.Gomega) {
		g.Expect(c.Update(ctx, node)).To(gomega.Succeed()) // want "is sent again"
	}).Should(gomega.Succeed())
}

func createdByTheTest(ctx context.Context, c client.Client) {
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "spare"}}
	gomega.Expect(c.Create(ctx, node)).To(gomega.Succeed())
	gomega.Expect(node.Spec.Unschedulable).To(gomega.BeFalse())
	gomega.Eventually(func(g gomega.Gomega) {
		g.Expect(os.ReadFile(node.Name)).NotTo(gomega.BeEmpty())
	}).Should(gomega.Succeed())
	gomega.Eventually(func(g gomega.Gomega) {
		node.Spec.Unschedulable = true
		g.Expect(c.Update(ctx, node)).Should(gomega.Succeed()) // want "is sent again"
	}).Should(gomega.Succeed())
}

func listedByTheTest(ctx context.Context, api typedcore.NodeInterface) {
	list, err := api.List(ctx, metav1.ListOptions{})
	gomega.Expect(err).NotTo(gomega.HaveOccurred())
	node := list.Items[0].DeepCopy()
	gomega.Eventually(func(g gomega.Gomega) {
		node.Finalizers = append(node.Finalizers, "example.com/hold")
		_, err := api.Update(ctx, node, metav1.UpdateOptions{}) // want "is sent again"
		g.Expect(err).NotTo(gomega.HaveOccurred())
	}).Should(gomega.Succeed())
}
