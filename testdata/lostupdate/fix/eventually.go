package fix

import (
	"context"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func changedBeforeEventually(ctx context.Context, c client.Client, key client.ObjectKey) {
	node := &corev1.Node{}
	gomega.Expect(c.Get(ctx, key, node)).To(gomega.Succeed())
	node.Spec.Unschedulable = true
	gomega.Eventually(func(g gomega.Gomega) {
		g.Expect(c.Get(ctx, key, node)).To(gomega.Succeed())
		g.Expect(c.Update(ctx, node)).To(gomega.Succeed()) // want "without the change"
	}).Should(gomega.Succeed())
}
