(* Sums and products over lists, vectors and their averages, and a few facts about exp and ln. *)
From Coq Require Import Lra Lia ClassicalEpsilon FunctionalExtensionality.
From Verify Require Export Definitions.
Import ListNotations.
Open Scope R_scope.

(** exp and ln *)

Lemma exp_nonneg x : 0 <= exp x.
Proof. left. apply exp_pos. Qed.

Lemma exp_nonzero x : exp x <> 0.
Proof. apply Rgt_not_eq, exp_pos. Qed.

Lemma exp_monotone x y : x <= y -> exp x <= exp y.
Proof. intros [less | ->]; [left; now apply exp_increasing | lra]. Qed.

Lemma exp_minus x y : exp (x - y) = exp x / exp y.
Proof. unfold Rminus. now rewrite exp_plus, exp_Ropp. Qed.

Lemma ln_monotone x y : 0 < x -> x <= y -> ln x <= ln y.
Proof. intros positive [less | ->]; [left; now apply ln_increasing | lra]. Qed.

Lemma ln_quotient x y : 0 < x -> 0 < y -> ln (x / y) = ln x - ln y.
Proof. intros. unfold Rdiv. rewrite ln_mult, ln_Rinv; auto using Rinv_0_lt_compat. Qed.

Lemma ln_of_nonpositive x : x <= 0 -> ln x = 0.
Proof. intros. unfold ln. destruct (Rlt_dec 0 x); [exfalso; lra | reflexivity]. Qed.

(** Cases and quantifiers *)

Lemma when_true (P : Prop) a b : P -> when P a b = a.
Proof. unfold when. now destruct (excluded_middle_informative P). Qed.

Lemma when_false (P : Prop) a b : ~ P -> when P a b = b.
Proof. unfold when. now destruct (excluded_middle_informative P). Qed.

(* Splits the goal on the condition of each [when] in it. *)
Ltac when_cases :=
  unfold when;
  repeat match goal with
         | |- context [excluded_middle_informative ?P] => destruct (excluded_middle_informative P)
         end.

Section Lists.
  Context {A : Type}.
  Implicit Types (items : list A) (f g : A -> R) (P Q : A -> Prop).

  Lemma each_nil P : each [] P.
  Proof. intros a []. Qed.

  Lemma each_cons a items P : each (a :: items) P <-> P a /\ each items P.
  Proof. unfold each. simpl. split; [auto | intros [? ?] b [<- | ?]; auto]. Qed.

  Lemma each_app items more P : each (items ++ more) P <-> each items P /\ each more P.
  Proof. unfold each. setoid_rewrite in_app_iff. firstorder. Qed.

  Lemma each_repeat a n P : P a -> each (repeat a n) P.
  Proof. intros holds b member. now rewrite (repeat_spec _ _ _ member). Qed.

  Lemma each_weaken items P Q : each items P -> (forall a, P a -> Q a) -> each items Q.
  Proof. unfold each. auto. Qed.

  Lemma each_over {B} items (h : A -> B) (P : B -> Prop) :
    each (over items h) P <-> each items (fun a => P (h a)).
  Proof. unfold each, over. rewrite <- !Forall_forall. apply Forall_map. Qed.

  Lemma all_of_over items P : all_of (over items P) <-> each items P.
  Proof.
    induction items as [|a items IH]; simpl; [split; auto using each_nil | now rewrite each_cons, IH].
  Qed.

  Lemma over_ext {B} items (h k : A -> B) :
    (forall a, In a items -> h a = k a) -> over items h = over items k.
  Proof. apply map_ext_in. Qed.

  Lemma over_app {B} items more (h : A -> B) : over (items ++ more) h = over items h ++ over more h.
  Proof. apply map_app. Qed.

  Lemma over_over {B C} items (h : A -> B) (k : B -> C) :
    over (over items h) k = over items (fun a => k (h a)).
  Proof. apply map_map. Qed.

  Lemma over_length {B} items (h : A -> B) : length (over items h) = length items.
  Proof. induction items; simpl; auto. Qed.

  Lemma length_positive items : items <> [] -> 0 < INR (length items).
  Proof. destruct items; [easy|]. intros _. apply lt_0_INR. simpl. lia. Qed.

  (** Sums *)

  Lemma total_ext items f g :
    (forall a, In a items -> f a = g a) -> total (over items f) = total (over items g).
  Proof. intros same. now rewrite (over_ext items f g same). Qed.

  Lemma total_plus items f g :
    total (over items (fun a => f a + g a)) = total (over items f) + total (over items g).
  Proof. induction items as [|a items IH]; simpl; [|rewrite IH]; ring. Qed.

  Lemma total_minus items f g :
    total (over items (fun a => f a - g a)) = total (over items f) - total (over items g).
  Proof. induction items as [|a items IH]; simpl; [|rewrite IH]; ring. Qed.

  Lemma total_opp items f : total (over items (fun a => - f a)) = - total (over items f).
  Proof. induction items as [|a items IH]; simpl; [|rewrite IH]; ring. Qed.

  Lemma total_scale items c f : total (over items (fun a => c * f a)) = c * total (over items f).
  Proof. induction items as [|a items IH]; simpl; [|rewrite IH]; ring. Qed.

  Lemma total_const items c : total (over items (fun _ => c)) = INR (length items) * c.
  Proof. induction items as [|a items IH]; cbn [length]; [|rewrite S_INR]; simpl; [|rewrite IH]; ring. Qed.

  Lemma total_app items more f : total (over (items ++ more) f) = total (over items f) + total (over more f).
  Proof. induction items as [|a items IH]; simpl; [|rewrite IH]; ring. Qed.

  Lemma total_repeat a n f : total (over (repeat a n) f) = INR n * f a.
  Proof. induction n as [|n IH]; [|rewrite S_INR]; simpl; [|rewrite IH]; ring. Qed.

  Lemma total_monotone items f g :
    (forall a, In a items -> f a <= g a) -> total (over items f) <= total (over items g).
  Proof. induction items; simpl; intros below; [lra | apply Rplus_le_compat; auto]. Qed.

  Lemma total_nonneg items f : (forall a, In a items -> 0 <= f a) -> 0 <= total (over items f).
  Proof. induction items; simpl; intros nonneg; [lra | apply Rplus_le_le_0_compat; auto]. Qed.

  Lemma term_le_total items f a :
    (forall b, In b items -> 0 <= f b) -> In a items -> f a <= total (over items f).
  Proof.
    induction items as [|b items IH]; simpl; [easy|]. intros nonneg [-> | later].
    - assert (0 <= total (over items f)) by auto using total_nonneg. lra.
    - assert (0 <= f b) by auto. assert (f a <= total (over items f)) by auto. lra.
  Qed.

  Lemma total_positive items f : items <> [] -> (forall a, In a items -> 0 < f a) -> 0 < total (over items f).
  Proof.
    destruct items as [|a items]; [easy|]. simpl. intros _ positive.
    apply Rplus_lt_le_0_compat; auto using total_nonneg, Rlt_le.
  Qed.

  (** Products *)

  Lemma product_ext items f g :
    (forall a, In a items -> f a = g a) -> product (over items f) = product (over items g).
  Proof. intros same. now rewrite (over_ext items f g same). Qed.

  Lemma product_mult items f g :
    product (over items (fun a => f a * g a)) = product (over items f) * product (over items g).
  Proof. induction items as [|a items IH]; simpl; [|rewrite IH]; ring. Qed.

  Lemma product_app items more f :
    product (over (items ++ more) f) = product (over items f) * product (over more f).
  Proof. induction items as [|a items IH]; simpl; [|rewrite IH]; ring. Qed.

  Lemma product_exp items f : product (over items (fun a => exp (f a))) = exp (total (over items f)).
  Proof. induction items as [|a items IH]; simpl; [now rewrite exp_0 | now rewrite IH, exp_plus]. Qed.

  Lemma product_positive items f : (forall a, In a items -> 0 < f a) -> 0 < product (over items f).
  Proof. induction items; simpl; intros positive; [lra | apply Rmult_lt_0_compat; auto]. Qed.

  Lemma ln_product items f :
    (forall a, In a items -> 0 < f a) -> ln (product (over items f)) = total (over items (fun a => ln (f a))).
  Proof.
    induction items as [|a items IH]; simpl; intros positive; [apply ln_1|].
    rewrite ln_mult, IH; auto using product_positive.
  Qed.
End Lists.

Lemma total_swap {A B} (rows : list A) (columns : list B) (f : A -> B -> R) :
  total (over rows (fun a => total (over columns (fun b => f a b))))
  = total (over columns (fun b => total (over rows (fun a => f a b)))).
Proof.
  induction rows as [|a rows IH]; simpl; [rewrite total_const; ring | now rewrite total_plus, IH].
Qed.

Lemma total_flat_map {A B} (items : list A) (h : A -> list B) (f : B -> R) :
  total (over (flat_map h items) f) = total (over items (fun a => total (over (h a) f))).
Proof. induction items; simpl; [|rewrite total_app]; congruence. Qed.

(** Vectors *)

Section Vectors.
  Context {d : nat}.
  Implicit Types (u v w : vector d) (xs ys : list (vector d)).

  Lemma vector_ext u v : (forall k, u k = v k) -> u = v.
  Proof. apply functional_extensionality. Qed.

  Lemma dot_comm u v : dot u v = dot v u.
  Proof. apply total_ext. intros. ring. Qed.

  Lemma dot_add_r u v w : dot u (add v w) = dot u v + dot u w.
  Proof. unfold dot, add. rewrite <- total_plus. apply total_ext. intros. ring. Qed.

  Lemma dot_subtract_r u v w : dot u (subtract v w) = dot u v - dot u w.
  Proof. unfold dot, subtract. rewrite <- total_minus. apply total_ext. intros. ring. Qed.

  Lemma dot_scale_r c u v : dot u (scale c v) = c * dot u v.
  Proof. unfold dot, scale. rewrite <- total_scale. apply total_ext. intros. ring. Qed.

  Lemma dot_add_l u v w : dot (add u v) w = dot u w + dot v w.
  Proof. rewrite !(dot_comm _ w). apply dot_add_r. Qed.

  Lemma dot_subtract_l u v w : dot (subtract u v) w = dot u w - dot v w.
  Proof. rewrite !(dot_comm _ w). apply dot_subtract_r. Qed.

  Lemma dot_scale_l c u v : dot (scale c u) v = c * dot u v.
  Proof. rewrite !(dot_comm _ v). apply dot_scale_r. Qed.

  Lemma dot_vector_total u xs : dot u (vector_total xs) = total (over xs (dot u)).
  Proof.
    unfold dot, vector_total. rewrite total_swap. apply total_ext. intros. now rewrite total_scale.
  Qed.

  Lemma dot_average u xs : dot u (average xs) = total (over xs (dot u)) / INR (length xs).
  Proof. unfold average. rewrite dot_scale_r, dot_vector_total. apply Rmult_comm. Qed.

  Lemma vector_total_average xs : vector_total xs = scale (INR (length xs)) (average xs).
  Proof.
    apply vector_ext. intros k. unfold average, scale. destruct xs as [|x xs].
    - unfold vector_total. simpl. ring.
    - field. now apply Rgt_not_eq, length_positive.
  Qed.

  Lemma total_dot u xs : total (over xs (dot u)) = INR (length xs) * dot u (average xs).
  Proof. now rewrite <- dot_vector_total, vector_total_average, dot_scale_r. Qed.

  Lemma average_repeat v n : (0 < n)%nat -> average (repeat v n) = v.
  Proof.
    intros some%lt_0_INR. apply vector_ext. intros k. unfold average, scale, vector_total.
    rewrite total_repeat, repeat_length. field. lra.
  Qed.

  Lemma average_single v : average [v] = v.
  Proof. apply (average_repeat v 1). lia. Qed.

  (* The share of xs ++ ys that ys takes up. *)
  Definition share xs ys : R := INR (length ys) / (INR (length xs) + INR (length ys)).

  Lemma length_append xs ys : INR (length (xs ++ ys)) = INR (length xs) + INR (length ys).
  Proof. rewrite <- plus_INR. f_equal. induction xs; simpl; auto. Qed.

  Lemma share_bounds xs ys : xs ++ ys <> [] -> 0 <= share xs ys <= 1.
  Proof.
    intros some%length_positive. rewrite length_append in some.
    pose proof (pos_INR (length xs)). pose proof (pos_INR (length ys)).
    assert (share xs ys * (INR (length xs) + INR (length ys)) = INR (length ys))
      by (unfold share; field; lra).
    split; nra.
  Qed.

  Lemma average_app xs ys : xs ++ ys <> [] ->
    average (xs ++ ys) = add (scale (1 - share xs ys) (average xs)) (scale (share xs ys) (average ys)).
  Proof.
    intros some%length_positive. rewrite length_append in some. apply vector_ext. intros k.
    transitivity (/ INR (length (xs ++ ys)) * (vector_total xs k + vector_total ys k)).
    - unfold average, scale, vector_total. now rewrite total_app.
    - rewrite length_append, !vector_total_average. unfold add, scale, share. field. lra.
  Qed.
End Vectors.
