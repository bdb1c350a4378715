(* The step [enclosure]: interval arithmetic shows the sign of a gap on a box.

   An end n stands for n / 2^88. Elementary functions halve their argument until a tangent is close enough.
   verify/prove/checker/enclosures.py widens each of its own ranges by more than these lose. *)
From Coq Require Import Reals List Bool Lra Lia Psatz.
From Verify Require Export CertificateLemmas.
Import ListNotations.
Open Scope R_scope.

Definition unit_end : Z := Eval compute in (2 ^ 88)%Z.
Definition interval := (Z * Z)%type.
Local Notation U := (IZR unit_end).
Definition encloses (X : interval) (x : R) := IZR (fst X) <= x * U <= IZR (snd X).

Section Operations.
  Local Open Scope Z_scope.
  Implicit Types X Y : interval.
  Definition i_ratio p q : interval := let n := p * unit_end / q in (n, n + 1).
  Definition i_number n : interval := (n * unit_end, n * unit_end).
  Definition i_between X Y : interval := (fst X, snd Y).
  Definition i_plus X Y : interval := (fst X + fst Y, snd X + snd Y).
  Definition i_negative X : interval := (- snd X, - fst X).
  Definition i_minus X Y := i_plus X (i_negative Y).
  Definition i_half X : interval := (Z.shiftr (fst X) 1, Z.shiftr (snd X) 1 + 1).
  Definition i_rounded l h : interval := (Z.shiftr l 88, Z.shiftr h 88 + 1).
  Definition i_times X Y :=
    let '(a, b, c, d) := (fst X * fst Y, fst X * snd Y, snd X * fst Y, snd X * snd Y) in
    i_rounded (Z.min (Z.min a b) (Z.min c d)) (Z.max (Z.max a b) (Z.max c d)).
  Definition i_abs X : interval := (Z.max 0 (Z.max (fst X) (- snd X)), Z.max (- fst X) (snd X)).
  Definition i_square X := let (l, h) := i_abs X in i_rounded (l * l) (h * h).
  Fixpoint i_power X n :=
    match n with O => i_number 1 | S O => X | S (S m) => i_times (i_square X) (i_power X m) end.
  Definition i_sqrt X : interval := (Z.sqrt (fst X * unit_end), Z.sqrt (snd X * unit_end) + 1).
  Definition i_positive_inverse X : option interval :=
    if 0 <? fst X then Some (unit_end * unit_end / snd X, unit_end * unit_end / fst X + 1) else None.
  Definition i_inverse X :=
    if 0 <? fst X then i_positive_inverse X else option_map i_negative (i_positive_inverse (i_negative X)).
  Definition i_wave X : interval := (Z.max (fst X) (- unit_end), Z.min (snd X) unit_end).

  (* 1 + x <= exp x <= 1/(1 - x), and 1 - 1/x <= ln x <= x - 1. *)
  Fixpoint i_exp k X :=
    match k with
    | O => option_map (i_between (i_plus (i_number 1) X)) (i_positive_inverse (i_minus (i_number 1) X))
    | S k => option_map i_square (i_exp k (i_half X))
    end.
  Fixpoint i_log k X :=
    if 0 <? fst X then
      match k with
      | O => option_map (fun Y => i_between (i_minus (i_number 1) Y) (i_minus X (i_number 1))) (i_positive_inverse X)
      | S k => option_map (fun Y => i_plus Y Y) (i_log k (i_sqrt X))
      end
    else None.
  (* With h = x^2/2, 1 - h <= cos x <= 1 - h + h^2. *)
  Fixpoint i_narrow_cos k X :=
    match k with
    | O => let H := i_half (i_square X) in let L := i_minus (i_number 1) H in
           if snd H <=? unit_end then i_between L (i_plus L (i_square H)) else (- unit_end, unit_end)
    | S k => let C := i_square (i_narrow_cos k (i_half X)) in i_wave (i_minus (i_plus C C) (i_number 1))
    end.
  Definition i_cos X :=
    let m := Z.shiftr (fst X + snd X) 1 in let r := Z.max (snd X - m) (m - fst X) in
    i_wave (i_plus (i_narrow_cos 26 (m, m)) (- r, r)).
  Definition i_half_pi := i_between (i_ratio 1570796326 1000000000) (i_ratio 1570796327 1000000000).
End Operations.

Lemma unit_positive : 0 < U.
Proof. now apply IZR_lt. Qed.
Local Ltac to_reals :=
  unfold encloses in *; cbn [fst snd] in *; pose proof unit_positive;
  rewrite ?plus_IZR, ?minus_IZR, ?opp_IZR, ?mult_IZR in *.

Lemma rounding z d : 0 < IZR d -> IZR (z / d) * IZR d <= IZR z <= (IZR (z / d) + 1) * IZR d.
Proof.
  intros D%lt_IZR. rewrite <- plus_IZR, <- !mult_IZR.
  pose proof (Z.div_mod z d). pose proof (Z.mod_pos_bound z d D). split; apply IZR_le; lia.
Qed.
Lemma real_min a b : IZR (Z.min a b) = Rmin (IZR a) (IZR b).
Proof. apply Z.min_case_strong; intros ?%IZR_le; symmetry; [now apply Rmin_left | now apply Rmin_right]. Qed.
Lemma real_max a b : IZR (Z.max a b) = Rmax (IZR a) (IZR b).
Proof. apply Z.max_case_strong; intros ?%IZR_le; symmetry; [now apply Rmax_left | now apply Rmax_right]. Qed.

Lemma in_ratio p q : encloses (i_ratio p (Zpos q)) (IZR p / IZR (Zpos q)).
Proof.
  assert (Q : 0 < IZR (Zpos q)) by now apply IZR_lt. pose proof (rounding (p * unit_end) _ Q). unfold i_ratio. to_reals.
  assert (IZR p / IZR (Zpos q) * U * IZR (Zpos q) = IZR p * U) by (field; lra).
  split; apply (Rmult_le_reg_r _ _ _ Q); lra.
Qed.
Lemma in_number n : encloses (i_number n) (IZR n).
Proof. unfold i_number. to_reals. lra. Qed.
Lemma in_between X Y l x h : encloses X l -> encloses Y h -> l <= x <= h -> encloses (i_between X Y) x.
Proof. unfold i_between. to_reals. nra. Qed.
Lemma in_plus X Y x y : encloses X x -> encloses Y y -> encloses (i_plus X Y) (x + y).
Proof. unfold i_plus. to_reals. lra. Qed.
Lemma in_negative X x : encloses X x -> encloses (i_negative X) (- x).
Proof. unfold i_negative. to_reals. lra. Qed.
Lemma in_minus X Y x y : encloses X x -> encloses Y y -> encloses (i_minus X Y) (x - y).
Proof. intros. now apply in_plus, in_negative. Qed.
Lemma in_half X x : encloses X x -> encloses (i_half X) (x / 2).
Proof.
  unfold i_half. rewrite !Z.shiftr_div_pow2 by easy. change (2 ^ 1)%Z with 2%Z.
  pose proof (rounding (fst X) 2 Rlt_0_2). pose proof (rounding (snd X) 2 Rlt_0_2). to_reals. lra.
Qed.
Lemma in_rounded l h x : IZR l <= x * U * U <= IZR h -> encloses (i_rounded l h) x.
Proof.
  unfold i_rounded. rewrite !Z.shiftr_div_pow2 by easy. change (2 ^ 88)%Z with unit_end.
  pose proof (rounding l _ unit_positive). pose proof (rounding h _ unit_positive). to_reals.
  split; apply (Rmult_le_reg_r _ _ _ unit_positive); lra.
Qed.
Lemma scaled_ends a x b y : a <= x <= b -> Rmin (a * y) (b * y) <= x * y <= Rmax (a * y) (b * y).
Proof.
  intros. pose proof (Rmin_l (a * y) (b * y)). pose proof (Rmin_r (a * y) (b * y)).
  pose proof (Rmax_l (a * y) (b * y)). pose proof (Rmax_r (a * y) (b * y)). destruct (Rle_dec 0 y); nra.
Qed.
Lemma in_times X Y x y : encloses X x -> encloses Y y -> encloses (i_times X Y) (x * y).
Proof.
  intros A B. apply in_rounded. rewrite !real_min, !real_max, !mult_IZR.
  pose proof (scaled_ends _ _ _ (IZR (fst X)) B) as L. pose proof (scaled_ends _ _ _ (IZR (snd X)) B) as H.
  rewrite !(Rmult_comm _ (IZR (fst X))) in L. rewrite !(Rmult_comm _ (IZR (snd X))) in H.
  replace (x * y * U * U) with (x * U * (y * U)) by ring. destruct (scaled_ends _ _ _ (y * U) A) as [M N].
  split; [refine (Rle_trans _ _ _ _ M) | refine (Rle_trans _ _ _ N _)].
  - apply Rmin_glb; [apply (Rle_trans _ _ _ (Rmin_l _ _)) | apply (Rle_trans _ _ _ (Rmin_r _ _))]; tauto.
  - apply Rmax_lub; [refine (Rle_trans _ _ _ _ (Rmax_l _ _)) | refine (Rle_trans _ _ _ _ (Rmax_r _ _))]; tauto.
Qed.
Lemma in_abs X x : encloses X x -> encloses (i_abs X) (Rabs x).
Proof.
  unfold i_abs. to_reals. rewrite !real_max, !opp_IZR. intros.
  pose proof (Rmax_l (- IZR (fst X)) (IZR (snd X))). pose proof (Rmax_r (- IZR (fst X)) (IZR (snd X))).
  unfold Rabs. destruct Rcase_abs; split; repeat apply Rmax_lub; nra.
Qed.
Lemma in_square X x : encloses X x -> encloses (i_square X) (x * x).
Proof.
  intros A%in_abs. assert (P : 0 <= IZR (fst (i_abs X))) by apply IZR_le, Z.le_max_l.
  unfold i_square. destruct (i_abs X) as [l h]. apply in_rounded. fold (Rsqr x). rewrite Rsqr_abs. unfold Rsqr.
  to_reals. replace (Rabs x * Rabs x * U * U) with (Rabs x * U * (Rabs x * U)) by ring.
  split; apply Rmult_le_compat; lra.
Qed.
Lemma in_power X x : encloses X x -> forall n, encloses (i_power X n) (x ^ n).
Proof.
  intros A. fix IH 1. intros [| [| m]]; cbn [i_power pow]; [apply in_number | now rewrite Rmult_1_r |].
  rewrite <- Rmult_assoc. apply in_times; [now apply in_square | apply IH].
Qed.
Lemma root_rounding z : IZR (Z.sqrt z) <= sqrt (IZR z) <= IZR (Z.sqrt z) + 1.
Proof.
  destruct (Z_lt_le_dec z 0) as [N | P].
  - rewrite Z.sqrt_neg, sqrt_neg_0 by auto using Rlt_le, IZR_lt. lra.
  - destruct (Z.sqrt_spec z P) as [L%IZR_le H%IZR_lt]. rewrite mult_IZR, ?succ_IZR in *.
    pose proof (IZR_le _ _ (Z.sqrt_nonneg z)). pose proof (sqrt_pos (IZR z)).
    pose proof (sqrt_sqrt _ (IZR_le _ _ P)). split; apply Rsqr_incr_0_var; unfold Rsqr; lra.
Qed.
Lemma in_sqrt X x : encloses X x -> encloses (i_sqrt X) (sqrt x).
Proof.
  unfold i_sqrt. pose proof (root_rounding (fst X * unit_end)). pose proof (root_rounding (snd X * unit_end)).
  to_reals. intros. replace (sqrt x * U) with (sqrt (U * U * x)) by (rewrite sqrt_mult_alt, sqrt_square by nra; ring).
  assert (sqrt (IZR (fst X) * U) <= sqrt (U * U * x) <= sqrt (IZR (snd X) * U)) by (split; apply sqrt_le_1_alt; nra).
  lra.
Qed.
Lemma in_positive X x : (0 <? fst X)%Z = true -> encloses X x -> 0 < x.
Proof. intros ?%Z.ltb_lt%IZR_lt. to_reals. nra. Qed.

Definition may_enclose (X : option interval) x := match X with Some X => encloses X x | None => True end.
Lemma in_map f X x y : may_enclose X x -> (forall X, encloses X x -> encloses (f X) y) -> may_enclose (option_map f X) y.
Proof. destruct X; simpl; auto. Qed.

Lemma in_positive_inverse X x : encloses X x -> may_enclose (i_positive_inverse X) (/ x).
Proof.
  intros A. unfold i_positive_inverse. destruct Z.ltb eqn:L; [| exact I]. pose proof (in_positive _ _ L A) as P.
  apply Z.ltb_lt, IZR_lt in L. assert (H : 0 < IZR (snd X)) by (destruct A; lra).
  pose proof (rounding (unit_end * unit_end) _ L). pose proof (rounding (unit_end * unit_end) _ H).
  unfold may_enclose. to_reals. assert (E : / x * U * (x * U) = U * U) by (field; lra).
  assert (V : 0 <= / x * U) by (apply Rlt_le, Rmult_lt_0_compat; auto using Rinv_0_lt_compat).
  destruct A as [A%(Rmult_le_compat_l _ _ _ V) B%(Rmult_le_compat_l _ _ _ V)].
  split; [apply (Rmult_le_reg_r _ _ _ H) | apply (Rmult_le_reg_r _ _ _ L)]; lra.
Qed.
Lemma in_inverse X x : encloses X x -> may_enclose (i_inverse X) (/ x).
Proof.
  intros A. unfold i_inverse. destruct Z.ltb; [now apply in_positive_inverse |].
  apply (in_map _ _ (/ - x)); [now apply in_positive_inverse, in_negative |].
  intros Y B%in_negative. now rewrite Rinv_opp, Ropp_involutive in B.
Qed.
Lemma in_exp k : forall X x, encloses X x -> may_enclose (i_exp k X) (exp x).
Proof.
  induction k; intros X x A; cbn [i_exp].
  - pose proof (in_minus _ _ _ _ (in_number 1) A) as B. pose proof (in_positive_inverse _ _ B) as C.
    unfold i_positive_inverse in *. destruct Z.ltb eqn:L; [| exact I].
    apply (in_between _ _ _ _ _ (in_plus _ _ _ _ (in_number 1) A) C). split; [apply exp_ineq1_le |].
    rewrite <- (Rinv_inv (exp x)), <- exp_Ropp. apply Rinv_le_contravar; [exact (in_positive _ _ L B) | apply exp_ineq1_le].
  - apply (in_map _ _ _ _ (IHk _ _ (in_half _ _ A))). intros Y B%in_square.
    rewrite <- exp_plus in B. now replace x with (x / 2 + x / 2) by lra.
Qed.
Lemma in_log k : forall X x, encloses X x -> may_enclose (i_log k X) (ln x).
Proof.
  induction k; intros X x A; cbn [i_log]; destruct Z.ltb eqn:L; try exact I; pose proof (in_positive _ _ L A) as P.
  - apply (in_map _ _ _ _ (in_positive_inverse _ _ A)). intros Y B.
    apply (in_between _ _ _ _ _ (in_minus _ _ _ _ (in_number 1) B) (in_minus _ _ _ _ A (in_number 1))).
    pose proof (log_tangent _ P). pose proof (log_tangent _ (Rinv_0_lt_compat _ P)) as T. rewrite ln_Rinv in T; lra.
  - apply (in_map _ _ _ _ (IHk _ _ (in_sqrt _ _ A))). intros Y B.
    rewrite <- (sqrt_sqrt x), ln_mult by auto using sqrt_lt_R0, Rlt_le. now apply in_plus.
Qed.
Lemma in_wave X x : encloses X (cos x) -> encloses (i_wave X) (cos x).
Proof.
  unfold i_wave. to_reals. rewrite real_max, real_min, opp_IZR. pose proof (COS_bound x).
  split; [apply Rmax_lub | apply Rmin_glb]; nra.
Qed.
Lemma in_narrow_cos k : forall X x, encloses X x -> encloses (i_narrow_cos k X) (cos x).
Proof.
  induction k; intros X x A; cbn [i_narrow_cos].
  - pose proof (in_half _ _ (in_square _ _ A)) as H. pose proof (in_minus _ _ _ _ (in_number 1) H) as L.
    destruct Z.leb eqn:small; [| clear; pose proof (COS_bound x); to_reals; nra].
    apply (in_between _ _ _ _ _ L (in_plus _ _ _ _ L (in_square _ _ H))).
    assert (S : x * x / 2 <= 1).
    { apply Z.leb_le, IZR_le in small. destruct H. apply (Rmult_le_reg_r _ _ _ unit_positive). lra. }
    clear -S. destruct (pre_cos_bound x 0) as [B C]; [nra | nra |]. unfold cos_approx, cos_term in *.
    cbn [sum_f_R0 Nat.mul Nat.add] in *. rewrite !INR_IZR_INZ in *. simpl in *. pose proof (Rle_0_sqr (x * x)).
    unfold Rsqr in *. lra.
  - apply in_wave. replace x with (2 * (x / 2)) by lra. rewrite cos_2a_cos, Rmult_assoc, double.
    apply in_minus, in_number. apply in_plus; now apply in_square, IHk, in_half.
Qed.
Lemma in_cos X x : encloses X x -> encloses (i_cos X) (cos x).
Proof.
  intros A. apply in_wave. set (m := Z.shiftr _ _). pose proof unit_positive. pose (c := IZR m / U).
  assert (C : c * U = IZR m) by (unfold c; field; lra). clearbody c m.
  replace (cos x) with (cos c + (cos x - cos c)) by ring. apply in_plus; [apply in_narrow_cos; to_reals; lra |].
  destruct (MVT_abs cos (fun t => - sin t) c x) as (t & E & _); [intros; apply derivable_pt_lim_cos |].
  assert (B : Rabs (cos x - cos c) <= Rabs (x - c)).
  { rewrite E, Rabs_Ropp, <- Rmult_1_l. apply Rmult_le_compat_r; [apply Rabs_pos | apply Rabs_le, SIN_bound]. }
  apply (Rmult_le_compat_r U) in B; [| lra]. clear E. to_reals. rewrite real_max, !minus_IZR.
  pose proof (Rmax_l (IZR (snd X) - IZR m) (IZR m - IZR (fst X))).
  pose proof (Rmax_r (IZR (snd X) - IZR m) (IZR m - IZR (fst X))).
  unfold Rabs in B. repeat destruct Rcase_abs; nra.
Qed.
Lemma in_half_pi : encloses i_half_pi (PI / 2).
Proof.
  apply (in_between _ _ _ _ _ (in_ratio _ _) (in_ratio _ _)). pose proof pi_bounds. split; apply Rnot_lt_le; intros L.
  - refine (Rlt_not_le _ _ (in_positive _ _ _ (in_narrow_cos 26 _ _ (in_ratio 1570796326 1000000000))) _);
      [now vm_compute | apply cos_le_0; lra].
  - refine (Rlt_not_le _ _ (in_positive _ _ _ (in_negative _ _ (in_narrow_cos 26 _ _ (in_ratio 1570796327 1000000000)))) _);
      [now vm_compute | rewrite <- Ropp_0; apply Ropp_le_contravar, cos_ge_0; lra].
Qed.

(** Terms *)

Definition bind (X : option interval) (f : interval -> option interval) := match X with Some X => f X | None => None end.
Definition map2 (f : interval -> interval -> interval) X Y := bind X (fun X => option_map (f X) Y).

Fixpoint range_of (box : nat -> option interval) (t : term) : option interval :=
  match t with
  | Atom i => box i
  | Number n => Some (i_number n)
  | Pi => Some (i_plus i_half_pi i_half_pi)
  | Plus a b => map2 i_plus (range_of box a) (range_of box b)
  | Minus a b => map2 i_minus (range_of box a) (range_of box b)
  | Times a b => map2 i_times (range_of box a) (range_of box b)
  | Over a b =>
      match a, b with
      | Number p, Number (Zpos q) => Some (i_ratio p (Zpos q))
      | _, _ => map2 i_times (range_of box a) (bind (range_of box b) i_inverse)
      end
  | Negative a => option_map i_negative (range_of box a)
  | Inverse a => bind (range_of box a) i_inverse
  | Power a n => option_map (fun X => i_power X n) (range_of box a)
  | Call Exp a => bind (range_of box a) (i_exp 44)
  | Call Log a => bind (range_of box a) (i_log 44)
  | Call Sqrt a => option_map i_sqrt (range_of box a)
  | Call Sin a => option_map (fun X => i_cos (i_minus i_half_pi X)) (range_of box a)
  | Call Cos a => option_map i_cos (range_of box a)
  | Call Abs a => option_map i_abs (range_of box a)
  end.

Lemma in_bind f X x y : may_enclose X x -> (forall X, encloses X x -> may_enclose (f X) y) -> may_enclose (bind X f) y.
Proof. destruct X; simpl; auto. Qed.
Lemma in_map2 f X Y x y z : may_enclose X x -> may_enclose Y y ->
  (forall X Y, encloses X x -> encloses Y y -> encloses (f X Y) z) -> may_enclose (map2 f X Y) z.
Proof. destruct X, Y; simpl; auto. Qed.

Lemma in_range atoms box t :
  (forall i, may_enclose (box i) (value atoms (Atom i))) -> may_enclose (range_of box t) (value atoms t).
Proof.
  intros B. induction t; cbn [range_of value].
  - apply B.
  - apply in_number.
  - rewrite (double_var PI). apply in_plus; apply in_half_pi.
  - apply (in_map2 _ _ _ _ _ _ IHt1 IHt2). auto using in_plus.
  - apply (in_map2 _ _ _ _ _ _ IHt1 IHt2). auto using in_minus.
  - apply (in_map2 _ _ _ _ _ _ IHt1 IHt2). auto using in_times.
  - pose proof (in_map2 _ _ _ _ _ _ IHt1 (in_bind _ _ _ _ IHt2 (fun X => in_inverse X _)) (fun X Y => in_times X Y _ _)) as G.
    destruct t1; try exact G. destruct t2 as [| [] | | | | | | | | |]; try exact G. apply in_ratio.
  - apply (in_map _ _ _ _ IHt). auto using in_negative.
  - apply (in_bind _ _ _ _ IHt). auto using in_inverse.
  - apply (in_map _ _ _ _ IHt). auto using in_power.
  - destruct f; [apply (in_bind _ _ _ _ IHt) | apply (in_bind _ _ _ _ IHt) | apply (in_map _ _ _ _ IHt) ..]; intros X A.
    + now apply in_exp.
    + now apply in_log.
    + now apply in_sqrt.
    + rewrite <- cos_shift. exact (in_cos _ _ (in_minus _ _ _ _ in_half_pi A)).
    + now apply in_cos.
    + now apply in_abs.
Qed.

(* The facts come in pairs: a lower bound of a variable, then its upper bound. *)
Definition is_order s := match s with Different => false | _ => true end.
Fixpoint box_of (facts : list relation) (i : nat) : option interval :=
  match facts with
  | Relation s lower a :: Relation s' b upper :: others =>
      if same_term a (Atom i) then if same_term b (Atom i) then if is_order s && is_order s' then
        map2 i_between (range_of (fun _ => None) lower) (range_of (fun _ => None) upper)
      else None else None else box_of others i
  | _ => None
  end.

Lemma in_box atoms i : forall facts, all_hold atoms facts -> may_enclose (box_of facts i) (value atoms (Atom i)).
Proof.
  fix IH 1. intros [| [s lower a] [| [s' b upper] others]]; try exact (fun _ => I). intros (L & H & O). cbn [box_of].
  destruct same_term as [-> |]; [| now apply IH]. destruct same_term as [-> |]; [| exact I].
  destruct andb eqn:E; [| exact I].
  apply (in_map2 _ _ _ (value atoms lower) (value atoms upper)); try now apply in_range.
  intros X Y A B. apply (in_between _ _ _ _ _ A B). destruct s, s'; try discriminate; cbn [holds] in L, H; lra.
Qed.

Definition is_enclosed facts (goal : relation) : bool :=
  let (s, a, b) := goal in
  match s, range_of (box_of facts) (Minus b a) with
  | Equal, _ | _, None => false
  | Different, Some X => (0 <? fst X)%Z || (0 <? fst (i_negative X))%Z
  | _, Some X => (0 <? fst X)%Z
  end.

Theorem enclosed_holds atoms facts goal : all_hold atoms facts -> is_enclosed facts goal = true -> holds atoms goal.
Proof.
  intros F. destruct goal as [s a b]. pose proof (in_range atoms _ (Minus b a) (fun i => in_box _ i _ F)) as A.
  unfold is_enclosed. destruct range_of as [X |]; [| now destruct s]. cbn [may_enclose value] in A.
  pose proof (fun P => in_positive _ _ P A) as above. pose proof (fun P => in_positive _ _ P (in_negative _ _ A)) as below.
  destruct s; cbn [holds]; [intros ?%above | intros ?%above | discriminate | intros [?%above | ?%below]%orb_prop]; lra.
Qed.

Ltac enclosure hypotheses :=
  let known := type of hypotheses in
  with_terms true known R0 ltac:(fun atoms facts goal _ =>
    refine (enclosed_holds atoms facts goal hypotheses _); vm_cast_no_check (eq_refl true)).
