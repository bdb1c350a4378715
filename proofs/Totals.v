(* Sums and products of a function over a list of any length. *)
From Coq Require Import Reals List.
Open Scope R_scope.

Fixpoint total {A : Type} (f : A -> R) (l : list A) : R :=
  match l with nil => 0 | a :: rest => f a + total f rest end.

Fixpoint product {A : Type} (f : A -> R) (l : list A) : R :=
  match l with nil => 1 | a :: rest => f a * product f rest end.

Lemma total_ext {A} (f g : A -> R) l : (forall a, f a = g a) -> total f l = total g l.
Proof. intros same. induction l; simpl; congruence. Qed.

Lemma total_plus {A} (f g : A -> R) l : total (fun a => f a + g a) l = total f l + total g l.
Proof. induction l as [|a l IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma total_scale {A} c (f : A -> R) l : total (fun a => c * f a) l = c * total f l.
Proof. induction l as [|a l IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma total_const {A} c (l : list A) : total (fun _ => c) l = INR (length l) * c.
Proof. induction l as [|a l IH]; cbn [total length]; [simpl|rewrite IH, S_INR]; ring. Qed.

Lemma total_app {A} (f : A -> R) l l' : total f (l ++ l') = total f l + total f l'.
Proof. induction l as [|a l IH]; simpl; [|rewrite IH]; ring. Qed.

Lemma total_map {A B} (f : B -> R) (g : A -> B) l : total f (map g l) = total (fun a => f (g a)) l.
Proof. induction l; simpl; congruence. Qed.

Lemma total_flat_map {A B} (f : B -> R) (g : A -> list B) l :
  total f (flat_map g l) = total (fun a => total f (g a)) l.
Proof. induction l; simpl; [|rewrite total_app]; congruence. Qed.

Lemma total_swap {A B} (f : A -> B -> R) l l' :
  total (fun a => total (f a) l') l = total (fun b => total (fun a => f a b) l) l'.
Proof.
  induction l as [|a l IH]; simpl.
  - rewrite total_const. ring.
  - now rewrite total_plus, IH.
Qed.

Lemma total_le {A} (f g : A -> R) l : (forall a, f a <= g a) -> total f l <= total g l.
Proof. intros below. induction l; simpl; [apply Rle_refl|now apply Rplus_le_compat]. Qed.

Lemma product_exp {A} (f : A -> R) l : product (fun a => exp (- f a)) l = exp (- total f l).
Proof.
  induction l as [|a l IH]; simpl.
  - now rewrite Ropp_0, exp_0.
  - now rewrite IH, Ropp_plus_distr, exp_plus.
Qed.
