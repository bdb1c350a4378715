(* The divergence of an exponential family in Bregman form, in any dimension. *)
From Coq Require Import Reals Lra List.
From Verify Require Import Totals.
Open Scope R_scope.

(* A point is given by its coordinates; [dot d] reads the first d of them. *)
Definition point := nat -> R.
Definition dot (d : nat) (u v : point) : R := total (fun k => u k * v k) (seq 0 d).
Definition between (x0 x1 : point) (s : R) : point := fun k => (1 - s) * x0 k + s * x1 k.
Definition average (xs : list point) : point := fun k => total (fun x => x k) xs / INR (length xs).

(* For a family, [potential] is the conjugate of ln Z and [slope y] the canonical parameter of the mean y.
   Nothing ties the two together here, so the identities hold whatever [slope] is on the boundary. *)
Record generator := { dimension : nat; potential : point -> R; slope : point -> point }.

Definition tangent (g : generator) (y x : point) : R :=
  potential g y + dot (dimension g) (slope g y) x - dot (dimension g) (slope g y) y.
Definition D (g : generator) (x y : point) : R := potential g x - tangent g y x.

(* G_s. *)
Definition jensen_gap (g : generator) (x0 x1 : point) (s : R) : R :=
  (1 - s) * D g x0 (between x0 x1 s) + s * D g x1 (between x0 x1 s).

(* Convexity: over the core, the potential lies above its tangent at y. Only the points y that need a
   tangent are asked for one, since there may be none on the boundary. *)
Definition above_tangent (g : generator) (core : point -> Prop) (y : point) : Prop :=
  forall x, core x -> tangent g y x <= potential g x.

Definition convex (set : point -> Prop) : Prop :=
  forall x0 x1 s, set x0 -> set x1 -> 0 <= s <= 1 -> set (between x0 x1 s).

Lemma dot_between d u x0 x1 s : dot d u (between x0 x1 s) = (1 - s) * dot d u x0 + s * dot d u x1.
Proof. unfold dot, between. rewrite <- !total_scale, <- total_plus. apply total_ext. intros k. ring. Qed.

Lemma dot_average d u xs : xs <> nil -> total (dot d u) xs = INR (length xs) * dot d u (average xs).
Proof.
  intros nonempty. unfold dot, average. rewrite total_swap, <- total_scale.
  apply total_ext. intros k. rewrite total_scale. unfold point. field.
  apply not_0_INR. now destruct xs.
Qed.

(* A tangent is affine, so it sees a sample only through its average. *)
Lemma total_divergence g xs y : xs <> nil ->
  total (fun x => D g x y) xs = total (potential g) xs - INR (length xs) * tangent g y (average xs).
Proof.
  intros nonempty. unfold D, tangent. set (linear := dot (dimension g) (slope g y)).
  rewrite (total_ext _ (fun x => potential g x + (-1 * linear x + (linear y - potential g y))))
    by (intros x; ring).
  rewrite total_plus, total_plus, total_scale, total_const.
  unfold linear. rewrite dot_average by assumption. ring.
Qed.

Theorem bregman_identity : forall (g : generator) (xs : list point) (y : point), xs <> nil ->
  total (fun x => D g x y) xs
  = total (fun x => D g x (average xs)) xs + INR (length xs) * D g (average xs) y.
Proof. intros g xs y nonempty. rewrite !total_divergence by assumption. unfold D, tangent. ring. Qed.

Theorem posterior_factorization : forall (g : generator) (xs : list point) (y : point), xs <> nil ->
  product (fun x => exp (- D g x y)) xs
  = exp (- INR (length xs) * D g (average xs) y) * product (fun x => exp (- D g x (average xs))) xs.
Proof.
  intros g xs y nonempty. rewrite !product_exp, <- exp_plus, bregman_identity by assumption.
  f_equal. ring.
Qed.

Theorem weighted_bregman_identity : forall (g : generator) (x0 x1 y : point) (s : R),
  D g (between x0 x1 s) y = (1 - s) * D g x0 y + s * D g x1 y - jensen_gap g x0 x1 s.
Proof. intros. unfold jensen_gap, D, tangent. rewrite !dot_between. ring. Qed.

(* The slope at x_s cancels, so G_s is a real number wherever the potential is one. *)
Lemma jensen_gap_without_slope g x0 x1 s :
  jensen_gap g x0 x1 s = (1 - s) * potential g x0 + s * potential g x1 - potential g (between x0 x1 s).
Proof. unfold jensen_gap, D, tangent. rewrite !dot_between. ring. Qed.

Lemma divergence_nonnegative g core x y : above_tangent g core y -> core x -> 0 <= D g x y.
Proof. intros above inside. specialize (above x inside). unfold D. lra. Qed.

Theorem jensen_gap_bound : forall (g : generator) (core : point -> Prop) (x0 x1 y : point) (s : R),
  convex core -> core x0 -> core x1 -> 0 <= s <= 1 ->
  above_tangent g core (between x0 x1 s) -> above_tangent g core y ->
  0 <= jensen_gap g x0 x1 s <= Rmax (D g x0 y) (D g x1 y).
Proof.
  intros g core x0 x1 y s core_convex in0 in1 share at_middle at_y. split.
  - apply Rplus_le_le_0_compat; apply Rmult_le_pos; try lra; now apply (divergence_nonnegative g core).
  - (* G_s is a weighted mean of the two divergences, less D(x_s, y). *)
    pose proof (divergence_nonnegative g core _ y at_y (core_convex x0 x1 s in0 in1 share)) as rest.
    rewrite weighted_bregman_identity in rest.
    pose proof (Rmax_l (D g x0 y) (D g x1 y)). pose proof (Rmax_r (D g x0 y) (D g x1 y)). nra.
Qed.

Theorem extension_divergence_bound :
  forall (g : generator) (core : point -> Prop) (x0 x1 y : point) (s : R),
  core x0 -> s <= 1 -> above_tangent g core y ->
  s * D g x1 y - jensen_gap g x0 x1 s <= D g (between x0 x1 s) y.
Proof.
  intros g core x0 x1 y s in0 share at_y. rewrite weighted_bregman_identity.
  pose proof (divergence_nonnegative g core x0 y at_y in0). nra.
Qed.

(* Two families that meet the hypotheses. First the unit Gaussian, in any dimension. *)
Definition gaussian (d : nat) : generator :=
  {| dimension := d; potential := fun x => / 2 * dot d x x; slope := fun y => y |}.

Lemma gaussian_above_tangent d core y : above_tangent (gaussian d) core y.
Proof.
  intros x _. unfold tangent, dot; simpl. unfold dot.
  induction (seq 0 d) as [|k ks IH]; simpl; [lra|].
  pose proof (Rle_0_sqr (x k - y k)) as square. unfold Rsqr in square. lra.
Qed.

(* Then the Poisson family, whose core holds the point 0, which has no tangent. *)
Definition poisson : generator :=
  {| dimension := 1; potential := fun x => x O * ln (x O) - x O; slope := fun y _ => ln (y O) |}.
Definition half_line (x : point) : Prop := 0 <= x O.

Lemma half_line_convex : convex half_line.
Proof. unfold convex, half_line, between. intros. nra. Qed.

Lemma poisson_above_tangent y : 0 < y O -> above_tangent poisson half_line y.
Proof.
  intros positive x [inside|boundary]; unfold tangent, dot; simpl.
  - pose proof (exp_ineq1_le (ln (y O) + - ln (x O))) as bound.
    rewrite exp_plus, exp_Ropp, !exp_ln in bound by assumption.
    apply (Rmult_le_compat_l (x O)) in bound; [|lra].
    replace (x O * (y O * / x O)) with (y O) in bound by (field; lra). lra.
  - rewrite <- boundary. lra.
Qed.
